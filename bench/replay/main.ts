// `qa replay` of each recorded ticket against plain Playwright taking the same steps, as whole commands.
import { existsSync } from 'node:fs';
import path from 'node:path';
import { Command } from 'commander';
import { execa } from 'execa';
import { findBrowser } from '../../src/browser/chromium/find.js';
import { positiveInteger } from '../../src/cli/selection.js';
import { loadPlan } from '../../src/project/load.js';
import { isStep } from '../../src/proof/recording/cases.js';
import { readRecording } from '../../src/proof/recording/file.js';
import type { Run } from '../../src/record/schema.js';
import { QA } from '../speed/site.js';
import { assertNoTimeout, TELL_TIMEOUTS } from '../speed/timeouts.js';
import { median } from '../median.js';
import { markdownTable } from '../table.js';
import { sampleProject } from './sample.js';

const command = new Command('npm run bench:replay --')
  .argument('[projects...]', 'folders with recordings, of running apps that need no login or setup (default: a sample)')
  .option('--runs <n>', 'how many runs each median is of', positiveInteger, 5)
  .parse();
const { runs } = command.opts<{ runs: number }>();
const sample = command.args.length === 0 ? await sampleProject() : undefined;

/** Throws unless each recorded criterion has the verdict that it was recorded with. */
async function ours(root: string, id: string, recorded: (string | undefined)[]): Promise<number> {
  const options = { cwd: root, env: TELL_TIMEOUTS, reject: false };
  const { durationMs, stdout, stderr } = await execa(process.execPath, [QA, 'replay', id, '--json'], options);
  // Another app may have a page that never settles.
  if (sample) assertNoTimeout(stderr);
  const criteria = (JSON.parse(stdout) as Partial<Run>).tickets?.[0]?.criteria ?? [];
  if (recorded.some((verdict, at) => verdict && verdict !== criteria[at]?.verdict))
    throw new Error(`qa replay ${id} in ${root} did not give the recorded verdicts.\n${stderr}`);
  return durationMs / 1000;
}

/** NaN if Playwright alone cannot take the steps, as when it is too fast for the app. */
async function plain(baseUrl: string, file: string): Promise<number> {
  const args = [path.join(import.meta.dirname, 'plain.js'), file, baseUrl, findBrowser()];
  const { durationMs, failed } = await execa(process.execPath, args, { reject: false });
  return failed ? NaN : durationMs / 1000;
}

const rows: { name: string; steps: number; ours: number; plain: number }[] = [];
try {
  for (const root of sample ? [sample.root] : command.args) {
    const { project, tickets } = await loadPlan(root, { targets: [] });
    for (const { id } of tickets) {
      const file = path.join(project.root, `.qa/recordings/${id}.json`);
      const recording = existsSync(file) && (await readRecording(file));
      if (!recording) continue;
      const recorded = recording.criteria.map(({ verdict }) => verdict);
      const [a, b]: [number[], number[]] = [[], []];
      for (let run = 0; run < runs; run++) {
        a.push(await ours(root, id, recorded));
        b.push(await plain(project.config.baseUrl, file));
      }
      const steps = recording.parts.flat().filter(isStep).length;
      const name = sample ? 'The sample' : `${path.basename(project.root)} ${id}`;
      rows.push({ name, steps, ours: median(a), plain: b.some(Number.isNaN) ? NaN : median(b) });
      console.error(`${name}: done`);
    }
  }
} finally {
  sample?.close();
}

const shown = (value: number, unit = ''): string => (Number.isNaN(value) ? 'broke' : value.toFixed(2) + unit);
const cells = rows.map((row) => [
  row.name,
  String(row.steps),
  shown(row.ours, ' s'),
  shown(row.plain, ' s'),
  shown(row.ours / row.plain),
]);
console.log(markdownTable(['Ticket', 'Steps', 'qa replay', 'Plain Playwright', 'Ratio'], cells));
const ratios = rows.map((row) => row.ours / row.plain).filter((ratio) => !Number.isNaN(ratio));
console.log(`\nThe median of ${ratios.length} ratios is ${shown(median(ratios))}. Each time is a median of ${runs}.`);
