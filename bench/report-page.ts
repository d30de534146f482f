// Times the report of a run with 1,000 tickets: npx tsx bench/report-page.ts
import { mkdtempSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { chromium } from 'playwright';
import { findBrowser } from '../src/browser/chromium/find.js';
import { writeRunOutputs } from '../src/report/outputs.js';
import { criterion, opinion, run, ticket } from '../test/report/sample.js';

const ROUNDS = 5;

async function median(name: string, round: (index: number) => Promise<unknown> | void): Promise<void> {
  const times: number[] = [];
  for (let index = 0; index < ROUNDS; index++) {
    const start = performance.now();
    await round(index);
    times.push(performance.now() - start);
  }
  console.log(`${name}: ${times.sort((a, b) => a - b)[Math.floor(ROUNDS / 2)]?.toFixed(0)} ms`);
}

const record = run(
  Array.from({ length: 1000 }, (_, index) => {
    const verdicts = ['pass', 'pass', 'pass', index % 10 === 0 ? 'fail' : 'pass'] as const;
    const id = `T-${index}`;
    return ticket(
      id,
      verdicts.map((verdict) => criterion(verdict, { opinions: [opinion(id, verdict)] })),
    );
  }),
);
const root = mkdtempSync(path.join(tmpdir(), 'qa-bench-'));
const file = path.join(root, record.dir, 'report.html');
const browser = await chromium.launch({ executablePath: findBrowser() });
try {
  const page = await browser.newPage();
  const painted = (): Promise<unknown> =>
    page.evaluate('new Promise((done) => requestAnimationFrame(() => setTimeout(done)))');
  await median('Write report.html and junit.xml', () => writeRunOutputs(root, record));
  console.log(`Size of report.html: ${(statSync(file).size / 1e6).toFixed(1)} MB`);
  await median('Open', () => page.goto(pathToFileURL(file).href).then(painted));
  await median('Next ticket', () => page.keyboard.press('j').then(painted));
  await median('Search', (index) => page.fill('input', `T-${index + 1}`).then(painted));
} finally {
  await browser.close();
  rmSync(root, { recursive: true });
}
