import { expect, test } from 'vitest';
import { check, type Tester } from '../../fixtures/model/qa/tester.js';
import { familyOf, isAlive, processInfo, signal, type ProcessInfo } from '../../src/jobs/process/processes.js';
import { PATIENCE } from '../support/browser.js';
import { outcomeOf, shopProject, ticket } from '../support/project.js';

const [JOBS, KILLED] = [20, 5];

test('twenty jobs at once, some killed: these are tried again, and no Codex or Chromium process is left', async () => {
  const waiting: (() => void)[] = [];
  let family: ProcessInfo[] = [];
  async function work(tester: Tester) {
    await new Promise<void>((resolve) => {
      if (waiting.push(resolve) < JOBS) return;
      if (waiting.length > JOBS) return resolve();
      family = familyOf([processInfo(running.pid!)!]);
      for (const { pid } of family.filter(({ name }) => name === 'codex').slice(0, KILLED)) signal(pid, 'SIGKILL');
      waiting.forEach((release) => release());
    });
    await tester.follow({ moves: [check(1, 'text', { expected: 'Welcome back' })] });
  }
  const ids = Array.from({ length: JOBS }, (_, index) => `T-copy${index}`);
  const project = await shopProject({
    config: { concurrency: JOBS, timeouts: { check: 20 } },
    tickets: Object.fromEntries(ids.map((id) => [id, ticket(['The page says "Welcome back".'])])),
    playbook: { T: work },
  });
  const running = project.start('fanout', '--probe', 'quick', '--no-verify', '--json');
  const { run, exitCode } = outcomeOf(await running);

  const faults = run.tickets.flatMap(({ attempts }) => attempts.flatMap(({ fault }) => fault?.cause ?? []));
  expect(faults).toEqual(Array(KILLED).fill('codex'));
  expect([exitCode, run.tickets.length]).toEqual([0, JOBS]);
  expect(family.filter(({ name }) => name === 'codex')).toHaveLength(JOBS);
  expect(family.some(({ name }) => /chrom|headless/i.test(name))).toBe(true);
  await expect.poll(() => family.filter(isAlive), PATIENCE).toEqual([]);
});

test('a row of a 5,000-row table is found, checked and replayed, with small requests', async () => {
  const project = await shopProject({
    config: { timeouts: { check: 20 } },
    tickets: { T: ticket(['"Parcel 4321" weighs "247 g".'], { url: '/lab/big-table' }) },
    playbook: {
      T: {
        moves: [
          ['browser_find', { text: 'Parcel 4321' }],
          check(1, 'text', { target: /cell "Parcel 4321"/, expected: 'Parcel 4321' }),
          check(1, 'text', { target: /cell "247 g"/, expected: '247 g' }),
        ],
      },
    },
  });
  const { verdicts } = await project.run('fanout', '--probe', 'quick');
  expect(verdicts).toEqual({ T: 'pass/replayed' });
  expect(Math.max(...project.model.requests.map(({ bytes }) => bytes))).toBeLessThan(50_000);
});
