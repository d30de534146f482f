import { existsSync } from 'node:fs';
import path from 'node:path';
import { expect, test, vi } from 'vitest';
import { check } from '../../fixtures/model/qa/tester.js';
import { shopProject, ticket } from '../support/project.js';

const TOKEN = 'staging-Token-4417';

async function stoppedBeforeReplay(settings = {}) {
  // The replay's setup hangs, once.
  const setup = 'if test -e asked && ! test -e held; then touch held; sleep 600; fi; touch asked';
  const project = await shopProject({
    config: { headers: { 'X-Token': 'env:STAGING_TOKEN' } },
    tickets: { A: ticket(['The summary says "3 items".'], { url: '/orders/1001', setup, ...settings }) },
    playbook: { A: { moves: [check(1, 'text', { target: '#item-count', expected: '3 items' })] } },
  });
  project.env.STAGING_TOKEN = TOKEN;
  const command = project.start('fanout', '--probe', 'quick');
  const hasEnded = async () => (await project.start('agent', 'list', '--json')).stdout.includes('"done"');
  await vi.waitUntil(async () => existsSync(path.join(project.root, 'held')) && hasEnded(), {
    timeout: 60_000,
    interval: 250,
  });
  command.kill('SIGINT');
  expect((await command).exitCode).toBe(130);
  return project;
}

test('an agent that had given its verdicts is not asked again after a stop, and its tokens still count', async () => {
  const project = await stoppedBeforeReplay();
  const asked = project.model.requests.length;

  const { verdicts, byId, run } = await project.run('fanout', '--resume', '--probe', 'quick');
  expect(verdicts).toEqual({ A: 'pass/replayed' });
  expect(project.model.requests).toHaveLength(asked);
  expect(byId.A!.attempts).toMatchObject([{ task: 'A', jobId: expect.any(String) }, { task: 'A/replay-1' }]);
  expect(byId.A!.usage.input).toBeGreaterThan(0);
  expect([project.list('.qa/recordings'), project.list(`${run.dir}/awaiting`)]).toEqual([['A.json'], []]);
});

test('what is kept for that has no secret of a warning', async () => {
  const project = await stoppedBeforeReplay({ teardown: `false ${TOKEN}` });
  const runId = project.list('.qa/runs').find((name) => /^\d/.test(name));
  const kept = project.read(`.qa/runs/${runId}/awaiting/A.json`);
  expect(kept).toContain('TEARDOWN FAILED');
  expect(kept).not.toContain(TOKEN);
});
