import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readFileSync, readlinkSync, rmSync, utimesSync } from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { isRunLocked, lockRun } from '../../src/record/lock.js';
import { tryLock } from '../../src/record/process-lock.js';
import {
  linkLatest,
  listRunIds,
  newRunId,
  readRun,
  recordingPath,
  runDir,
  runFile,
  writeRun,
} from '../../src/record/store.js';
import { run, simple } from '../report/sample.js';
import { REPO, scratch } from '../support/scratch.js';

test('ids are distinct and sort by time, even within a millisecond', () => {
  const ids = Array.from({ length: 200 }, newRunId);
  expect([...new Set(ids)].sort()).toEqual(ids);
});

test('reads the latest run that is not a probe, or one by id or folder', () => {
  const root = scratch({ '.qa/runs/zzz/notes.txt': '' });
  expect(() => readRun(root)).toThrow(/no run of tickets/);
  const runs = [run([]), run([simple('T-1', 'pass')]), run([], { command: 'probe' })] as const;
  for (const record of runs) writeRun(root, record);
  expect(listRunIds(root)).toEqual(runs.map(({ runId }) => runId).reverse());
  expect(readRun(root)).toEqual(runs[1]);
  for (const name of [runs[0].runId, runs[0].dir, runFile(root, runs[0].runId)])
    expect(readRun(root, name)).toEqual(runs[0]);
  expect(() => readRun(root, 'nope')).toThrow('There is no run "nope".');
});

test.each([
  ['{"version": 1, "runId": "a', /run\.json is cut short or damaged/],
  ['{"version": 3}', /has format version 3, and this qa reads version 2/],
  ['{"version": 1}', /is not a run record \(runId: /],
  ['null', /is not a run record/],
])('names what is wrong with %s', (text, message) => {
  expect(() => readRun(scratch({ '.qa/runs/a/run.json': text }))).toThrow(message);
});

test('an id cannot leave its folder', () => {
  for (const id of ['..', '../auth', '', 'a/b']) {
    expect(() => runDir('/project', id)).toThrow(/is not a run's id/);
    expect(() => recordingPath('/project', id)).toThrow(/is not a ticket's id/);
  }
});

test("links lead to the latest run, and leave the user's own folder alone", () => {
  const root = scratch({ '.qa/traces/mine.txt': 'mine' });
  const [first, second] = [run([]), run([])];
  linkLatest(root, first);
  rmSync(path.join(root, first.dir), { recursive: true });
  expect(linkLatest(root, second)).toEqual(['.qa/traces']);
  expect(readlinkSync(path.join(root, '.qa/reports'))).toBe(`runs/${second.runId}/reports`);
  expect(readFileSync(path.join(root, '.qa/traces/mine.txt'), 'utf8')).toBe('mine');
});

test("a dead holder's lock is waited out, a live one's is kept, and losing one is no crash", async () => {
  const root = scratch();
  const lock = (runId: string) => `${runDir(root, runId)}.lock`;
  mkdirSync(lock('dead'), { recursive: true });
  const nearlyStale = new Date(Date.now() - 9500);
  utimesSync(lock('dead'), nearlyStale, nearlyStale);
  const [release, releaseLost] = await Promise.all([lockRun(root, 'dead'), lockRun(root, 'lost')]);

  // Its holder notices while the next line waits. An error thrown from that timer would fail the test run.
  rmSync(lock('lost'), { recursive: true });
  await expect(lockRun(root, 'dead')).rejects.toThrow(/still being written/);
  await expect(releaseLost()).resolves.toBeUndefined();
  await release();
  expect(isRunLocked(root, 'dead')).toBe(false);
});

test('a holder that sleeps keeps its lock however old it looks, until it dies', async () => {
  const root = scratch();
  const code = `import { lockRun } from '${REPO}/dist/record/lock.js';
    await lockRun(process.argv[1], 'run'); console.log('held'); process.kill(process.pid, 'SIGSTOP')`;
  const holder = spawn(process.execPath, ['--input-type=module', '-e', code, root]);
  onTestFinished(() => void holder.kill('SIGKILL'));
  await once(holder.stdout, 'data');
  utimesSync(`${runDir(root, 'run')}.lock`, 0, 0);

  expect([isRunLocked(root, 'run'), await tryLock(runDir(root, 'run'))]).toEqual([true, undefined]);
  holder.kill('SIGKILL');
  await once(holder, 'exit');
  const release = await lockRun(root, 'run');
  await release();
});
