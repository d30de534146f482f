import assert from 'node:assert/strict';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';
import type { Agent } from '../../fixtures/model/agent.js';
import { startModel } from '../../fixtures/model/server.js';
import { startShop } from '../../fixtures/shop/shop.js';
import type { JobSummary, JobView } from '../../src/jobs/view.js';
import { chromiumAmong, codexAmong, type Family } from './family.js';
import { type Ended, type Kill, qaIn, type Round, type Scenario, type Victim } from './round.js';

const [WORK, GO_ON] = ['Work', 'Go on'];

const waiter: Victim = { name: 'waiter', among: (processes, pid) => processes.filter((one) => one.pid === pid) };
const supervisor: Victim = {
  name: 'supervisor',
  among: (processes, pid) => processes.filter((one) => one.parent === pid && one.group === one.pid),
};

export const JOB_SCENARIOS: Scenario[] = [
  {
    name: 'job',
    victims: [waiter, supervisor, { name: 'Codex', among: codexAmong }],
    start: (dir, family) => startJob(dir, family, false),
  },
  {
    name: 'job with a browser',
    victims: [supervisor, { name: 'Chromium', among: chromiumAmong }],
    start: (dir, family) => startJob(dir, family, true),
  },
];

/** Leaves a command running, edits a file, perhaps browses, and reports the prompt that it answers. */
async function work(agent: Agent, shopUrl: string | undefined): Promise<void> {
  const actions = [
    () => agent.shell('sleep 600', { background: true }),
    () => agent.shell('echo done > result.txt'),
    ...(shopUrl
      ? ['/orders', '/products'].map((page) => () => agent.call('browser_navigate', { url: shopUrl + page }))
      : []),
  ];
  for (const act of actions) if (agent.prompt === WORK) await act();
  for (;;) await agent.finish({ summary: agent.prompt });
}

async function startJob(dir: string, family: Family, withBrowser: boolean): Promise<Round> {
  const project = path.join(dir, 'project');
  mkdirSync(project);
  await execa('git', ['init', '-q', project]);
  const shop = withBrowser ? await startShop() : undefined;
  const state = path.join(dir, 'state.json');
  if (shop) writeFileSync(state, JSON.stringify(shop.storageState('admin')));
  const model = await startModel((agent) => work(agent, shop?.url));
  const qa = qaIn(dir, model, family);
  const command = qa('agent', 'run', '--wait', WORK, ...(shop ? ['--playwright-storage-state', state] : []));
  return {
    command,
    model,
    judge: async (kill) => judgeJob(dir, (...args) => qa('agent', ...args), await command, kill),
    close: () => Promise.all([shop?.close(), model.close()]),
  };
}

async function judgeJob(
  dir: string,
  agent: (...args: string[]) => Promise<Ended>,
  waited: Ended,
  kill: Kill | undefined,
): Promise<string> {
  const announced = /^[0-9a-f]{8}$/m.exec(waited.stderr)?.[0];
  const listed = await agent('list');
  assert.deepEqual([listed.exitCode, listed.stderr], [0, ''], `The store cannot be read: ${listed.stderr}`);
  const [summary] = JSON.parse(listed.stdout) as JobSummary[];
  if (!summary) {
    assert.ok(kill && !announced, `The job is lost: ${waited.stderr}`);
    return 'no job yet';
  }
  const id = summary.shortId;
  const [status, logs] = await Promise.all([agent('status', id), agent('logs', id, '--tail', 'all')]);
  assert.deepEqual([status.exitCode, logs.exitCode], [0, 0], `The job cannot be read: ${status.stderr}${logs.stderr}`);
  const job = JSON.parse(status.stdout) as JobView;
  const told = `The job is ${job.state} (${job.failureReason})`;
  assert.match(job.state, /^(done|failed)$/, `${told}.`);
  if (kill?.victim !== 'waiter')
    assert.equal(waited.exitCode, job.state === 'done' ? 0 : 2, `${told}, but its waiter exited ${waited.exitCode}.`);

  const events = path.join(dir, 'store/jobs', id, 'turn-1.jsonl');
  const finished = existsSync(events) && /^\{"type":"turn\.completed".*\n/m.test(readFileSync(events, 'utf8'));
  if (finished) {
    const kept = [job.state, job.report?.summary, job.changes?.map((change) => change.path)];
    assert.deepEqual(kept, ['done', WORK, ['result.txt']], `A finished result was lost: ${status.stdout}`);
    return 'done';
  }
  assert.equal(job.state, 'failed', `${told}, but Codex never finished.`);
  const spared = !kill || (kill.victim === 'waiter' && announced) || (kill.victim === 'Chromium' && kill.requests > 0);
  assert.ok(!spared, `${told}, which this should not have done to it.`);
  if (kill.victim === 'supervisor') assert.equal(job.failureReason, 'supervisor died');
  assert.equal(job.remedy, undefined, `${told}, and the set-up is blamed: ${job.remedy}`);

  const sent = await agent('send', id, '--wait', GO_ON);
  if (!job.codexThreadID) {
    assert.ok(kill.requests <= 1 && sent.exitCode === 3, `The thread is lost: ${sent.stdout}`);
    return 'failed before it had a thread';
  }
  const { report } = JSON.parse(sent.stdout) as JobView;
  assert.deepEqual([sent.exitCode, report?.summary], [0, GO_ON], `send did not continue the job: ${sent.stdout}`);
  return 'failed, and send continued it';
}
