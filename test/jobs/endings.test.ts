import { chmodSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { writeCodexHome } from '../../fixtures/model/codex-home.js';
import type { Script } from '../../fixtures/model/server.js';
import { findCodex } from '../../src/codex/binary.js';
import { createJob } from '../../src/jobs/create.js';
import { processInfo } from '../../src/jobs/process/processes.js';
import { BackOff } from '../../src/jobs/turn/back-off.js';
import { runTurn, type TurnOptions } from '../../src/jobs/turn/turn.js';
import { scriptedCodex } from '../support/codex.js';
import { REPO, scratch } from '../support/scratch.js';
import { agentCli, expectAllGone, processesOf, repository, until } from './agent-cli.js';
import { echoServer } from './echo-server.js';

const newJob = (more = {}) =>
  createJob({ profile: 'tools-only', intent: 'Ticket', cwd: scratch(), instructions: 'Test.', ...more });

async function turnWith(script: Script, spec = {}, options: TurnOptions = {}) {
  await scriptedCodex(script);
  return runTurn(await newJob(spec), 'Go', options);
}

test.each([
  [401, { message: 'Incorrect API key provided' }, 'signed-out'],
  [429, { type: 'usage_limit_reached', message: 'The usage limit has been reached' }, 'usage-limit'],
  [429, { type: 'insufficient_quota', code: 'insufficient_quota', message: 'You exceeded your quota' }, 'usage-limit'],
  [404, { code: 'model_not_found', message: 'The model `x` does not exist' }, 'unknown-model'],
  [400, { code: 'unsupported_value', param: 'reasoning.effort', message: "Unsupported value: 'hihg'" }, 'bad-config'],
  [402, { message: 'Add a card' }, 'usage-limit'],
  [403, { message: 'Project `p` does not have access to model `x`' }, 'unknown-model'],
  [400, { message: "The 'x' model requires a newer version of Codex." }, 'unknown-model'],
  [500, { message: 'Oops' }, undefined],
])('HTTP %i %j is the fault %s', async (status, error, kind) => {
  const result = await turnWith((agent) => agent.httpError(status, { error }));
  expect([result.ending, result.fault?.kind]).toEqual(['failed', kind]);
});

test.each([
  ['no_such_key=1', 'bad-config', 'no_such_key'],
  ['model_providers.mock.env_key=UNSET_KEY', 'signed-out', 'UNSET_KEY'],
])('the override %s is the fault %s', async (override, kind, named) => {
  const result = await turnWith(async () => {}, { config: [override] });
  expect(result).toMatchObject({ ending: 'failed', fault: { kind }, reason: expect.stringContaining(named) });
});

test('a busy provider is waited out in the same thread and turn, and nothing is done twice', async () => {
  const { model } = await scriptedCodex(async (agent) => {
    await agent.httpError(429, { error: { code: 'rate_limit_exceeded', message: 'See https://example.test/quota' } });
    expect(agent.prompt).toBe('Go');
    await agent.call('echo', { text: 'once' });
    await agent.httpError(503, { error: { code: 'server_is_overloaded', message: 'Busy' } });
    await agent.say(agent.prompt);
  });
  const job = await newJob();
  expect(await runTurn(job, 'Go', { browser: await echoServer() })).toMatchObject({
    ending: 'completed',
    lastMessage: expect.stringContaining('Go on from where you were'),
  });
  expect([job.turns.length, new Set(model.requests.map(({ threadId }) => threadId)).size]).toEqual([1, 1]);
});

test('a coding job waits for a busy provider too, and can be stopped meanwhile', async () => {
  await scriptedCodex(async (agent) => {
    await agent.httpError(429);
    await agent.finish({ summary: 'Through' });
    for (;;) await agent.httpError(429);
  });
  const job = await createJob({ profile: 'coding', intent: 'Work', cwd: repository() });
  expect(await runTurn(job, 'Go')).toMatchObject({ report: { summary: 'Through' } });
  const stop = new AbortController();
  const onEvent = (event) => /Trying again/.test(event.message) && stop.abort();
  expect(await runTurn(job, 'More', { signal: stop.signal, onEvent })).toMatchObject({ ending: 'stopped' });
});

test('the pauses grow and end, and start again after progress', () => {
  const backOff = new BackOff();
  const failure = 'Rate limit reached. Please see https://example.test/quota to raise your quota.';
  const pauses = Array.from({ length: 9 }, () => backOff.next({ failure, work: 0 }));
  expect(pauses.pop()).toBeUndefined();
  expect(pauses.reduce((sum, ms) => sum! + ms!)).toBeGreaterThan(120_000);
  expect(backOff.next({ failure, work: 1 })).toBeLessThan(2000);
});

test('a stream that is cut once is retried, and one that is always cut is an outage', async () => {
  expect(await turnWith((agent) => agent.cutStream({ times: 1 }))).toMatchObject({ ending: 'completed' });
  expect(await turnWith((agent) => agent.cutStream())).toMatchObject({ ending: 'failed', fault: undefined });
});

test('an unreachable provider is not retried for ever', async () => {
  const { env } = await scriptedCodex(async () => {});
  const closed = await echoServer();
  closed.close();
  writeCodexHome(env.CODEX_HOME, closed);
  expect(await runTurn(await newJob(), 'Go')).toMatchObject({ ending: 'failed', fault: undefined });
});

test('reconnecting is not progress', async () => {
  const config = ['model_providers.mock.stream_max_retries=100', 'model_providers.mock.stream_idle_timeout_ms=100'];
  const result = await turnWith((agent) => agent.stall(), { config }, { idleTimeoutMs: 4000 });
  expect(result).toMatchObject({
    ending: 'stalled',
    reason: expect.stringMatching(/^stalled: no progress.*Reconnecting/),
  });
});

test('a Codex that never writes an event is told from one that went quiet', async () => {
  const wrapper = `#!/bin/sh\n[ "$1" = exec ] && sleep 600\nexec "${findCodex()}" "$@"\n`;
  const codex = path.join(scratch({ codex: wrapper }), 'codex');
  chmodSync(codex, 0o755);
  expect(await turnWith(async () => {}, { codex }, { idleTimeoutMs: 200 })).toMatchObject({
    ending: 'silent',
    reason: 'stalled: Codex never wrote an event in 0.2 s',
  });
});

test('a busy turn ends at its deadline', async () => {
  const loop: Script = async (agent) => {
    for (;;) await agent.call('echo', { text: 'again', ms: 100 });
  };
  expect(await turnWith(loop, {}, { timeoutMs: 1000, browser: await echoServer() })).toMatchObject({
    ending: 'timeout',
  });
});

test('a killed npm wrapper takes the native binary with it, and the thread resumes', async () => {
  const { model } = await scriptedCodex((agent) => agent.stall());
  const job = await newJob({ codex: path.join(REPO, 'node_modules/@openai/codex/bin/codex.js') });
  const turn = runTurn(job, 'Go');
  await until(() => model.requests.length);
  const native = (await processesOf(job.shortId, 'codex')).find(({ name }) => name === 'codex')!;

  process.kill(processInfo(native.parent)!.pid, 'SIGKILL');

  expect(await turn).toMatchObject({ ending: 'crashed', reason: expect.stringContaining('SIGKILL'), fault: undefined });
  await expectAllGone([native]);
  expect(await runTurn(job, 'Again')).toMatchObject({ ending: 'completed' });
});

test("Codex's exit 0 is not taken for success", async () => {
  const { json, editSaved } = await agentCli(async (agent) => {
    if (agent.prompt === 'Elsewhere') return;
    await agent.finish({ status: 'partial' });
    await agent.finish({ status: 'failure' });
    await agent.say('{"status":"success"}');
    await agent.sayNothing();
  });
  const first = await json('run', '--wait', 'Work');
  const id = first.value.shortId;
  const send = (prompt = 'More') => json('send', id, '--wait', prompt);

  expect(first).toMatchObject({ exitCode: 0, value: { report: { status: 'partial' } } });
  expect(await send()).toMatchObject({ exitCode: 2, value: { state: 'done', report: { status: 'failure' } } });
  expect(await send()).toMatchObject({ exitCode: 2, value: { report: null, rawLastMessage: '{"status":"success"}' } });
  const empty = await send();
  expect(empty).toMatchObject({
    exitCode: 2,
    value: { state: 'failed', failureReason: expect.stringContaining('without a message') },
  });
  expect(empty.value).not.toHaveProperty('rawLastMessage');

  editSaved(id, { codexThreadID: 'not-a-thread' });
  expect(await send('Elsewhere')).toMatchObject({
    exitCode: 2,
    value: { codexThreadID: 'not-a-thread', failureReason: expect.stringContaining('instead of resuming') },
  });
});
