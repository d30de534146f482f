import { readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { codexAmong } from '../../bench/faults/family.js';
import { advertisedTools } from '../../fixtures/model/request.js';
import { findCodex } from '../../src/codex/binary.js';
import { createJob } from '../../src/jobs/create.js';
import { DEFAULT_MODEL } from '../../src/jobs/job.js';
import { leaseHolder } from '../../src/jobs/store/lease.js';
import { argumentsOf, endFamily } from '../../src/jobs/process/processes.js';
import { runTurn } from '../../src/jobs/turn/turn.js';
import { QA } from '../support/cli.js';
import { scriptedCodex } from '../support/codex.js';
import { scratch } from '../support/scratch.js';
import { agentCli, expectAllGone, processesOf } from './agent-cli.js';
import { echoServer } from './echo-server.js';

test("started by an agent with stdin open, a job has Codex's own tools and leaves its config alone", async () => {
  const { repo, model, env, dir } = await agentCli(async () => {});
  const config = () => readFileSync(path.join(env.CODEX_HOME, 'config.toml'), 'utf8');
  const before = config();
  const claude = path.join(dir, 'claude');
  symlinkSync('/bin/sh', claude);

  const command = [process.execPath, QA, 'agent', 'run', '--wait', '--json', 'Work'];
  const agent = execa(claude, ['-c', '"$@"; exit', 'claude', ...command], {
    cwd: repo,
    stdin: 'pipe',
    env: { CLAUDE_CODE_SESSION_ID: undefined, CLAUDE_SESSION_ID: undefined },
  });

  expect(JSON.parse((await agent).stdout)).toMatchObject({ state: 'done', parentSessionID: `claude:${agent.pid}` });
  expect(config()).toBe(before);
  await execa({ cwd: repo, stdin: 'ignore' })`${findCodex()} exec -m ${DEFAULT_MODEL} -s workspace-write Work`;
  const [own, stock] = model.requests.map(({ body }) => advertisedTools(body));
  expect(own).toEqual(stock);
});

test('a thread that is live elsewhere fails the turn, and takes the next once it is free', async () => {
  const { json, started, model, editSaved } = await agentCli(async (agent) => {
    if (agent.prompt === 'Work') await agent.stall();
  });
  const other = await started(1);
  const codexThreadID = model.requests[0]!.threadId;
  const id = (await json('run', '--wait', 'Finish')).value.shortId;
  editSaved(id, { codexThreadID });

  const refused = await json('send', id, '--wait', 'More');

  expect(refused).toMatchObject({ exitCode: 2, value: { failureReason: expect.stringContaining('active writer') } });
  expect(refused.value).not.toHaveProperty('remedy');
  await json('stop', other);
  expect((await json('send', id, '--wait', 'More')).value).toMatchObject({ state: 'done', codexThreadID });
});

test.each([
  ['supervisor', 'SIGTERM', 'stopped'],
  ['supervisor', 'SIGKILL', 'crashed'],
  ['Codex', 'SIGTERM', 'crashed'],
  ['Codex', 'SIGKILL', 'crashed'],
] as const)(
  'when the %s gets %s the turn is %s, and an MCP server in its own group ends',
  async (who, signal, ending) => {
    // It goes on when its input ends, and after SIGTERM.
    const server = `const { McpServer } = require('@modelcontextprotocol/sdk/server/mcp.js');
  const { StdioServerTransport } = require('@modelcontextprotocol/sdk/server/stdio.js');
  const server = new McpServer({ name: 'mine', version: '1' });
  server.registerTool('idle', {}, () => ({ content: [] }));
  server.connect(new StdioServerTransport());
  process.title = 'stubborn';
  process.on('SIGTERM', () => {});
  setTimeout(() => {}, 600_000);`;
    const { json, started } = await agentCli((agent) => agent.stall(), {
      toml: `[mcp_servers.mine]\ncommand = "${process.execPath}"\nargs = ${JSON.stringify(['-e', server])}\nrequired = true\nstartup_timeout_sec = 60`,
    });
    const id = await started(1, '--config', 'mcp_servers.mine.enabled=true');
    const family = await processesOf(id, 'stubborn');
    onTestFinished(() => endFamily(family));

    process.kill((who === 'Codex' ? codexAmong(family)[0] : leaseHolder(id))!.pid, signal);

    expect(await json('wait', id)).toMatchObject({ exitCode: 2, value: { ending } });
    await expectAllGone(family);
  },
);

test('a browser that dies during a turn gives errors, and no hang', async () => {
  const browser = await echoServer();
  await scriptedCodex(async (agent) => {
    const alive = await agent.call('echo', { text: 'one' });
    browser.close();
    await agent.say([alive.isError, (await agent.call('echo', { text: 'two' })).isError]);
  });
  const job = await createJob({ profile: 'tools-only', intent: 'Ticket', cwd: scratch(), instructions: 'Test.' });
  expect(await runTurn(job, 'Go', { browser })).toMatchObject({ lastMessage: '[false,true]' });
});

test('a sandbox that a killed Codex left behind is ended', async () => {
  const { json, started } = await agentCli(async (agent) => {
    await agent.shell('sleep 600', { background: true });
    await agent.stall();
  });
  const id = await started(2);
  const family = await processesOf(id, 'sleep');
  // The moment at which a real one escapes cannot be hit on purpose, so this one only has a real one's arguments.
  const sandbox = argumentsOf(family.find(({ name }) => name === 'sleep')!.parent);
  const stray = execa('sh', ['-c', 'sleep 600; true', ...sandbox], { reject: false });
  onTestFinished(() => void stray.kill());

  process.kill(codexAmong(family)[0]!.pid, 'SIGKILL');

  expect((await json('wait', id)).value.ending).toBe('crashed');
  expect((await stray).signal).toBe('SIGKILL');
});

test('a thread that Codex named and never saved is not offered to send', async () => {
  const { json, env, file, editSaved } = await agentCli(async () => {});
  const { shortId: id, codexThreadID } = (await json('run', '--wait', 'Work')).value;
  editSaved(id, { state: 'running', report: undefined });
  writeFileSync(file(id, 'turn-1.jsonl'), `{"type":"thread.started","thread_id":"${codexThreadID}"}\n`);
  expect((await json('status', id)).value).toMatchObject({ state: 'failed', codexThreadID });

  editSaved(id, { state: 'running' });
  rmSync(path.join(env.CODEX_HOME, 'sessions'), { recursive: true });

  expect(await json('send', id, 'More')).toMatchObject({
    exitCode: 3,
    value: { remedy: 'Start it again with `qa agent run`.' },
  });
});
