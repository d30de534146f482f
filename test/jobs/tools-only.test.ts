import { execFileSync } from 'node:child_process';
import { appendFileSync, chmodSync, existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import path from 'node:path';
import { expect, test, vi } from 'vitest';
import { functionCall } from '../../fixtures/model/agent.js';
import { execArguments } from '../../src/codex/arguments.js';
import { invocationOf } from '../../src/jobs/turn/invocation.js';
import { findCodex } from '../../src/codex/binary.js';
import { createJob } from '../../src/jobs/create.js';
import { readJob } from '../../src/jobs/store/inspect.js';
import { runTurn } from '../../src/jobs/turn/turn.js';
import { scriptedCodex } from '../support/codex.js';
import { scratch, writeFiles } from '../support/scratch.js';
import { echoServer, PIXEL } from './echo-server.js';

const newJob = (more = {}) =>
  createJob({ profile: 'tools-only', intent: 'Test a ticket', cwd: scratch(), instructions: 'You test.', ...more });

/** The last comes with the model, and only says something. */
const TOOLS = ['exec', 'mcp__browser__echo', 'wait', 'send_message_to_user_async'];

function everythingIn(dir: string) {
  const files = readdirSync(dir, { recursive: true, encoding: 'utf8' }).map((name) => path.join(dir, name));
  return files
    .filter((file) => statSync(file, { throwIfNoEntry: false })?.isFile() && !file.includes('/tmp/arg0/'))
    .map((file) => readFileSync(file, 'latin1'))
    .join('\n');
}

test('a job calls its browser, resumes with the same settings, and counts tokens by turn', async () => {
  const { model } = await scriptedCodex(async (agent) => {
    expect([agent.prompt, agent.model, agent.effort]).toEqual(['First', 'gpt-6.2-sol', 'high']);
    const results = await agent.batch([
      ['echo', { text: 'one\n"two"' }],
      ['echo', { text: 'no', fail: true }],
    ]);
    expect(results).toEqual([
      { text: 'one\n"two"', isError: false },
      { text: 'no', isError: true },
    ]);
    expect(await agent.say('Over')).toBe('Second');
    expect([agent.instructions, agent.effort]).toEqual(['You test.', 'high']);
    expect(agent.tools).toEqual(TOOLS);
    const slow =
      '// @exec: {"yield_time_ms": 50}\ntext((await tools.mcp__browser__echo({text:"late",ms:400})).content[0].text)';
    await agent.say(await agent.code(slow));
  });
  const browser = await echoServer();
  const job = await newJob();

  const first = await runTurn(job, 'First', { browser });
  const second = await runTurn(job, 'Second', { browser });

  expect(first).toMatchObject({ ending: 'completed', lastMessage: 'Over' });
  expect(second).toMatchObject({ ending: 'completed', lastMessage: 'late' });
  const tokens = model.requests.map((request) => Math.ceil(request.bytes / 4));
  expect(first.usage.input).toBe(tokens[0]! + tokens[1]!);
  expect(second.totalUsage.input).toBe(tokens.reduce((sum, count) => sum + count));
  expect(second.usage.input).toBe(second.totalUsage.input - first.usage.input);
  expect(await readJob(job.shortId)).toMatchObject({ state: 'done', codexThreadID: model.requests[0]!.threadId });
});

test("nothing of the user's Codex set-up reaches the job, and a hidden tool does nothing", async () => {
  const marks = scratch();
  const server = (name: string) => `[mcp_servers.${name}]\ncommand = "touch"\nargs = ["${marks}/started"]\n`;
  const { model, env } = await scriptedCodex(
    async (agent) => {
      expect(agent.tools).toEqual(TOOLS);
      await agent.raw(functionCall('exec_command', { cmd: `touch ${marks}/shell` }));
      const input = `*** Begin Patch\n*** Add File: ${marks}/patched\n+x\n*** End Patch`;
      await agent.raw({ type: 'custom_tool_call', name: 'apply_patch', input });
    },
    {
      toml: `sandbox_mode = "danger-full-access"\ndeveloper_instructions = "USER RULE"\nmodel = "gpt-5.5"\n${server('mine')}${server('browser')}`,
    },
  );
  writeFiles(env.CODEX_HOME, { 'AGENTS.md': 'USER RULE' });

  const result = await runTurn(await newJob({ cwd: scratch({ 'AGENTS.md': 'USER RULE' }) }), 'Go', {
    browser: await echoServer(),
  });

  expect(result).toMatchObject({ ending: 'completed' });
  expect(readdirSync(marks)).toEqual([]);
  const [first] = model.requests;
  expect(first!.text).not.toContain('USER RULE');
  expect(first!.body.input.map((item) => item.role)).toEqual(['developer', 'developer', 'user']);
  expect(first!.bytes).toBeLessThan(10_000);
  expect(existsSync(path.join(env.CODEX_HOME, 'sessions'))).toBe(true);
});

test('secrets, pictures and the token stay off the disk', async () => {
  const secret = 'hun"ter\\2-secret';
  const { env } = await scriptedCodex(async (agent) => {
    await agent.call('echo', { text: `It is ${secret}`, picture: true });
    await agent.say(`I saw ${secret}`);
  });
  const browser = await echoServer();
  const onEvent = vi.fn();

  const result = await runTurn(await newJob(), `Do not say ${secret}`, {
    browser,
    onEvent,
    redact: (text) => text.replaceAll(secret, '[redacted]'),
  });

  expect(result.lastMessage).toBe('I saw [redacted]');
  const stored = everythingIn(env.QA_HOME) + JSON.stringify(onEvent.mock.calls);
  expect(stored).toContain('It is [redacted]');
  for (const hidden of ['2-secret', PIXEL.slice(0, 30), browser.token]) expect(stored).not.toContain(hidden);
  expect(everythingIn(env.CODEX_HOME)).not.toContain(browser.token);
});

test('a model without code mode calls the browser directly', async () => {
  await scriptedCodex(async (agent) => agent.say((await agent.call('echo', { text: 'direct' })).text));
  const result = await runTurn(await newJob({ model: 'gpt-5.5' }), 'Go', { browser: await echoServer() });
  expect(result.lastMessage).toBe('direct');
});

test('a dead browser fails the job, and is no fault of the others', async () => {
  const { model } = await scriptedCodex(async () => {});
  const browser = await echoServer();
  browser.close();
  const result = await runTurn(await newJob(), 'Go', { browser });
  expect(result).toMatchObject({ ending: 'failed', reason: expect.stringContaining('browser'), fault: undefined });
  expect(model.requests).toEqual([]);
});

test('jobs that start together in a new Codex home all run', async () => {
  await scriptedCodex(async (agent) => agent.say(agent.prompt));
  const prompts = Array.from({ length: 8 }, (_, n) => `Job ${n}`);
  const results = await Promise.all(prompts.map(async (prompt) => runTurn(await newJob(), prompt)));
  expect(results.map((result) => result.lastMessage ?? result.reason)).toEqual(prompts);
});

test("no feature that the user's config turns on adds a tool", async () => {
  const seen: string[][] = [];
  const { env } = await scriptedCodex(async (agent) => void seen.push(agent.tools), {
    toml: '[tools.update_plan]\nenabled = true',
  });
  const listed = execFileSync(findCodex(), ['features', 'list'], { encoding: 'utf8' });
  const off = [...listed.matchAll(/^(\w+) +(?:stable|experimental|under development) +false$/gm)].map(
    ([, name]) => name,
  );
  const features = off.filter(
    (name) => !/^(plugins|rollout_budget|secret_auth_storage|use_agent_identity)$/.test(name!),
  );
  expect(features).toContain('multi_agent_v2');
  appendFileSync(path.join(env.CODEX_HOME, 'config.toml'), features.map((name) => `${name} = true\n`).join(''));

  expect(await runTurn(await newJob(), 'Go', { browser: await echoServer() })).toMatchObject({ reason: 'completed' });
  expect(seen).toEqual([TOOLS]);
});

test.runIf(process.platform === 'linux')(
  "an allowlist in requirements.toml that lacks our server is every job's fault",
  async () => {
    const { model } = await scriptedCodex(async () => {});
    // Only this Codex sees the file.
    const inner = `mount -t tmpfs none /etc && mkdir /etc/codex && echo 'mcp_servers.docs.identity.command="docs"' > /etc/codex/requirements.toml && exec "$@"`;
    const dir = scratch({ inner });
    writeFiles(dir, { codex: `#!/bin/sh\nexec unshare -Urm sh "${dir}/inner" "${findCodex()}" "$@"\n` });
    const codex = path.join(dir, 'codex');
    chmodSync(codex, 0o755);

    expect(await runTurn(await newJob({ codex }), 'Go', { browser: await echoServer() })).toMatchObject({
      reason: expect.stringContaining('/etc/codex/requirements.toml'),
      fault: { kind: 'bad-config' },
    });
    expect(model.requests).toEqual([]);
  },
);

test('a keyring admits the global AGENTS.md only where the login is needed, and then it is countermanded', async () => {
  const { env, model } = await scriptedCodex(async () => {}, { toml: 'cli_auth_credentials_store = "keyring"' });
  writeFiles(env.CODEX_HOME, { 'AGENTS.md': 'USER RULE' });
  expect(await runTurn(await newJob(), 'Go', { browser: await echoServer() })).toMatchObject({ ending: 'completed' });
  expect(model.requests[0]!.text).not.toContain('USER RULE');

  vi.stubEnv('CODEX_API_KEY', '');
  const config = readFileSync(path.join(env.CODEX_HOME, 'config.toml'), 'utf8');
  writeFiles(env.CODEX_HOME, { 'config.toml': config.replace('name = "mock"', '$&\nrequires_openai_auth = true') });
  const invocation = await invocationOf(await newJob(), {});
  expect(invocation.env.CODEX_HOME).toBe(env.CODEX_HOME);
  expect(execArguments(invocation.settings, {}).join(' ')).toContain('None of them applies to this job');
});
