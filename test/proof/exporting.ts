import path from 'node:path';
import { execa } from 'execa';
import { expect } from 'vitest';
import { resolveEmulation } from '../../src/browser/chromium/emulation.js';
import { findBrowser } from '../../src/browser/chromium/find.js';
import { fingerprint } from '../../src/project/tickets/fingerprint.js';
import { loadPlan } from '../../src/project/load.js';
import type { Entry } from '../../src/proof/recording/entry.js';
import { writeRecording } from '../../src/proof/recording/file.js';
import { REPO, scratch } from '../support/scratch.js';

export const ticket = (criteria: string[], front = '') =>
  `${front && `---\n${front}\n---\n`}# A ticket\n\n## Acceptance criteria\n${criteria.map((text) => `- ${text}\n`).join('')}`;

export async function record(root: string, id: string, entries: Entry[], title?: string) {
  const found = (await loadPlan(root, { targets: [id] })).tickets[0]!;
  const file = path.join(root, '.qa/recordings', `${id}.json`);
  await writeRecording(file, {
    version: 2,
    ticket: id,
    title: title ?? found.title,
    fingerprint: fingerprint(found),
    emulation: resolveEmulation(found.browser),
    criteria: found.criteria.map((text) => ({ text, verdict: 'pass' })),
    parts: [entries],
  });
  return file;
}

/** Runs Playwright Test, and gives each spec's title and the outcome of each of its criteria. */
export async function playwright(args: string[], env: Record<string, string>) {
  const cli = path.join(REPO, 'node_modules/@playwright/test/cli.js');
  const { stdout, stderr } = await execa(
    process.execPath,
    [cli, 'test', '--reporter=json', '--output', scratch(), ...args],
    {
      cwd: REPO,
      reject: false,
      env: { QA_BROWSER: findBrowser(), ...env },
    },
  );
  const report = JSON.parse(stdout || JSON.stringify({ errors: [stderr] }));
  expect(report.errors.map((error) => error.message ?? error).join()).toBe('');
  return report.suites
    .flatMap((suite) => suite.specs)
    .map(({ title, tests }) => {
      const { steps = [], errors } = tests[0].results[0];
      const notes = tests[0].annotations.map(({ type, description }) => `${type}: ${description}`);
      const outcomes = steps.map(({ error }) =>
        error ? /Received: .*?(fail|blocked)/.exec(error.message)?.[1] : 'pass',
      );
      return { title, outcomes, errors: errors.map(({ message }) => message), ...(notes.length > 0 && { notes }) };
    });
}
