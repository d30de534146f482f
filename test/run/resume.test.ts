import { existsSync } from 'node:fs';
import path from 'node:path';
import { expect, test, vi } from 'vitest';
import { check } from '../../fixtures/model/qa/tester.js';
import { shopProject, ticket } from '../support/project.js';

test('an agent that had given its verdicts is not asked again after a stop, and its tokens still count', async () => {
  // The replay's setup hangs, once.
  const setup = 'if test -e asked && ! test -e held; then touch held; sleep 600; fi; touch asked';
  const project = await shopProject({
    tickets: { A: ticket(['The summary says "3 items".'], { url: '/orders/1001', setup }) },
    playbook: { A: { moves: [check(1, 'text', { target: '#item-count', expected: '3 items' })] } },
  });
  const command = project.start('fanout', '--probe', 'quick');
  const hasEnded = async () => (await project.start('agent', 'list', '--json')).stdout.includes('"done"');
  await vi.waitUntil(async () => existsSync(path.join(project.root, 'held')) && hasEnded(), {
    timeout: 60_000,
    interval: 250,
  });
  command.kill('SIGINT');
  expect((await command).exitCode).toBe(130);
  const asked = project.model.requests.length;

  const { verdicts, byId, run } = await project.run('fanout', '--resume', '--probe', 'quick');
  expect(verdicts).toEqual({ A: 'pass/replayed' });
  expect(project.model.requests).toHaveLength(asked);
  expect(byId.A!.attempts).toMatchObject([{ task: 'A', jobId: expect.any(String) }, { task: 'A/replay-1' }]);
  expect(byId.A!.usage.input).toBeGreaterThan(0);
  expect([project.list('.qa/recordings'), project.list(`${run.dir}/awaiting`)]).toEqual([['A.json'], []]);
});
