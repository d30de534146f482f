import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { lockRun } from '../../src/record/lock.js';
import { linkLatest, listRunIds, recordingPath, writeRun } from '../../src/record/store.js';
import { saveDecisions } from '../../src/review/decisions.js';
import { run, simple } from '../report/sample.js';
import { qa } from '../support/cli.js';
import { scratch } from '../support/scratch.js';

const daysAgo = (days: number) => new Date(Date.now() - days * 86_400_000).toISOString();

test('removes old runs, and never recordings, decisions or a running run', async () => {
  const cwd = scratch({ '.qa/recordings/T-1.json': '{}', '.qa/runs/0-torn/run.json': '{' });
  const old = { startedAt: daysAgo(40) };
  for (const runId of ['1-plain', '2-decided', '3-linked'])
    writeRun(cwd, run([simple('T-1', 'fail')], { runId, ...old }));
  for (const runId of ['4-running', '5-killed']) writeRun(cwd, run([], { runId, state: 'running', ...old }));
  for (const runId of ['6-young', '7-newest']) writeRun(cwd, run([], { runId, startedAt: daysAgo(2) }));
  writeRun(cwd, run([], { runId: '8-probe', command: 'probe', ...old }));
  await saveDecisions(cwd, '2-decided', 'T-1', 'lead', [{ criterion: 1, seen: 'fail', verdict: 'fail', reason: '' }]);
  linkLatest(cwd, { dir: '.qa/runs/3-linked' });
  const release = await lockRun(cwd, '4-running');

  const dry = await qa(['clean', '--older-than', '30d', '--dry-run', '--json'], { cwd });
  expect(JSON.parse(dry.stdout).removed).toEqual(['5-killed', '1-plain']);
  expect(listRunIds(cwd)).toHaveLength(9);

  const { stdout } = await qa(['clean', '--keep', '1'], { cwd });
  await release();
  expect(stdout).toContain("Kept 2-decided: it holds a person's decision");
  expect(listRunIds(cwd)).toEqual(['8-probe', '7-newest', '4-running', '3-linked', '2-decided', '0-torn']);
  expect(existsSync(recordingPath(cwd, 'T-1'))).toBe(true);
});

test('refuses an age without a unit', async () => {
  const { exitCode, stderr } = await qa(['clean', '--older-than', '30'], { cwd: scratch() });
  expect([exitCode, stderr]).toEqual([1, expect.stringContaining('such as 30d')]);
});
