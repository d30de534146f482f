import { appendFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { createJob } from '../../src/jobs/create.js';
import { readJob } from '../../src/jobs/store/inspect.js';
import { leaseHolder } from '../../src/jobs/store/lease.js';
import { isAlive, processInfo } from '../../src/jobs/process/processes.js';
import { runTurn } from '../../src/jobs/turn/turn.js';
import { qa, QA } from '../support/cli.js';
import { agentCli, expectAllGone, processesOf, until } from './agent-cli.js';

function gate() {
  let open = () => {};
  return { opened: new Promise<void>((resolve) => (open = resolve)), open };
}

test('run detaches; killing the waiter leaves the job running, and wait attaches again', async () => {
  const { opened, open } = gate();
  const { json, text, model, repo } = await agentCli(async (agent) => {
    await opened;
    await agent.finish({ summary: agent.prompt });
  });
  const waiter = qa(['agent', 'run', '--wait', '--parent', 'me', '-'], { cwd: repo, input: '--Fix {{it}}\n$(now)' });
  let stderr = '';
  waiter.stderr.on('data', (chunk) => (stderr += chunk));
  await until(() => model.requests.length && stderr);
  waiter.kill('SIGKILL');
  await waiter;
  expect(stderr).toMatch(/^[0-9a-f]{8}\n$/);
  const id = stderr.trim();

  const family = await processesOf(id, 'codex');
  const follower = text('logs', id, '--follow');
  expect(await json('wait', id, '--timeout', '0')).toMatchObject({ exitCode: 3, value: { state: 'running' } });
  for (const refused of await Promise.all([json('send', id, 'More'), json('rm', id), json('takeover', id)]))
    expect(refused).toMatchObject({ exitCode: 3, value: { error: `Job ${id} has a turn running.` } });
  open();

  const { exitCode, value } = await json('wait', id);
  expect(exitCode).toBe(0);
  expect(value).toMatchObject({
    shortId: id,
    state: 'done',
    intent: '--Fix {{it}}\n$(now)',
    cwd: repo,
    codexThreadID: model.requests[0]!.threadId,
    parentSessionID: 'me',
    turns: 1,
    sandbox: 'workspace-write',
    worktree: null,
    failureReason: null,
    metrics: { lastTurnSeconds: expect.any(Number), diffChangedFiles: 0, diffAdded: 0, diffDeleted: 0 },
    report: { status: 'success', summary: value.intent, filesChanged: [], commits: [], openQuestions: [] },
  });
  const followed = (await follower).stdout.split('\n').map((line) => JSON.parse(line).type);
  expect(followed).toEqual(['thread.started', 'turn.started', 'item.completed', 'turn.completed']);
  await expectAllGone(family);
});

test('of several sends at once, one wins', async () => {
  const { json, text, model } = await agentCli(async (agent) => {
    await agent.finish();
    await agent.stall();
  });
  const { stdout } = await text('run', 'Work');
  expect(stdout).toMatch(/^\{"shortId":"[0-9a-f]{8}","state":"spawning"\}$/);
  const id = JSON.parse(stdout).shortId;
  await json('wait', id);

  const sends = await Promise.all([1, 2, 3].map((n) => json('send', id, `Send ${n}`)));

  expect(sends.map(({ exitCode }) => Number(exitCode)).sort((a, b) => a - b)).toEqual([0, 3, 3]);
  await until(() => model.requests.length === 2);
  expect((await json('stop', id)).value).toMatchObject({ state: 'stopped', turns: 2, report: null });
});

test('stop leaves no descendant alive, and the thread goes on afterwards', async () => {
  const { json, started } = await agentCli(async (agent) => {
    await agent.shell(`trap '' INT TERM HUP; (perl -MPOSIX -e 'setsid; exec "sleep", 600' &); sleep 600`, {
      background: true,
    });
    await agent.stall();
    await agent.finish({ summary: agent.prompt });
  });
  const id = await started(2);
  const family = await processesOf(id, 'sleep');
  const supervisor = leaseHolder(id)!;

  expect(await json('stop', id)).toMatchObject({ exitCode: 0, value: { state: 'stopped', failureReason: null } });

  expect(family.filter((one) => one.pid !== supervisor.pid && isAlive(one))).toEqual([]);
  const waited = await json('wait', id);
  expect(waited.exitCode).toBe(2);
  expect(waited.value.metrics.tokens.input).toBeGreaterThan(0);
  expect((await json('send', id, '--wait', 'Again')).value.report.summary).toBe('Again');
});

test('stop ends a job whose supervisor is frozen', async () => {
  const { json, started } = await agentCli((agent) => agent.stall());
  const id = await started(1);
  const family = await processesOf(id, 'codex');
  process.kill(leaseHolder(id)!.pid, 'SIGSTOP');
  expect((await json('stop', id)).value.state).toBe('stopped');
  expect(family.filter(isAlive)).toEqual([]);
});

test('when the supervisor is killed its processes die by themselves, and send continues the job', async () => {
  const { json, started, model } = await agentCli(async (agent) => {
    await agent.shell('echo two >> a.txt; sleep 600', { background: true });
    await agent.stall();
  });
  const id = await started(2);
  const family = await processesOf(id, 'sleep');

  process.kill(leaseHolder(id)!.pid, 'SIGKILL');

  await until(() => model.openRequests() === 0);
  await expectAllGone(family);
  expect((await json('status', id)).value).toMatchObject({
    state: 'failed',
    failureReason: 'supervisor died',
    metrics: { diffChangedFiles: 1, diffAdded: 1 },
  });
  expect(await json('send', id, '--wait', 'Go on')).toMatchObject({
    exitCode: 0,
    value: { state: 'done', turns: 2, failureReason: null, codexThreadID: model.requests[0]!.threadId },
  });
});

test('a finished result outlives its supervisor, a torn line is named, and a reused pid is left alone', async () => {
  const { json, text, file, editSaved } = await agentCli((agent) => agent.finish({ summary: 'Kept' }));
  const id = (await json('run', '--wait', 'Work')).value.shortId;
  const stranger = execa('sleep', ['600'], { reject: false });
  onTestFinished(() => void stranger.kill());
  const identity = processInfo(stranger.pid!)!;
  editSaved(id, { state: 'running', report: undefined });
  symlinkSync(JSON.stringify({ pid: stranger.pid, started: 'earlier' }), file(id, 'lease-99'));
  writeFileSync(file(id, 'turn-1.pids'), `${stranger.pid} earlier\n`);
  appendFileSync(file(id, 'turn-1.jsonl'), '{"type":"item.comp');

  expect((await json('stop', id)).value).toMatchObject({ state: 'done', report: { summary: 'Kept' } });

  expect(isAlive(identity)).toBe(true);
  await json('send', id, '--wait', 'More');
  const logs = await text('logs', id);
  expect(logs.exitCode).toBe(0);
  expect(logs.stdout.split('\n').map((line) => JSON.parse(line))).toHaveLength(8);
  expect(logs.stderr).toContain('turn-1.jsonl: the last line is torn');
});

test('takeover locks out send until it is released', async () => {
  const { json, editSaved } = await agentCli(async () => {});
  const { shortId: id, codexThreadID } = (await json('run', '--wait', '--sandbox', 'read-only', 'Work')).value;

  const { value } = await json('takeover', id);

  expect(value.state).toBe('takenOver');
  expect([value.command[1], value.command.at(-1)]).toEqual(['resume', codexThreadID]);
  expect(value.command.join(' ')).toContain('"extends"=":read-only"');
  expect(await json('send', id, 'More')).toMatchObject({ exitCode: 3, value: { error: `Job ${id} was taken over.` } });
  expect((await json('wait', id)).exitCode).toBe(3);
  expect((await json('takeover', id, '--release')).value.state).toBe('done');
  editSaved(id, { codexThreadID: undefined });
  expect(await json('send', id, 'More')).toMatchObject({
    exitCode: 3,
    stderr: expect.stringContaining('no thread id'),
  });
});

test('stop ends one job of a fan-out and not its neighbour, and send is refused', async () => {
  const { opened, open } = gate();
  const { json, model, repo } = await agentCli((agent) => (agent.prompt === 'Stall' ? agent.stall() : opened));
  const spec = { profile: 'tools-only', intent: 'Ticket', cwd: repo, instructions: 'Test.' } as const;
  const [one, other] = [await createJob(spec), await createJob(spec)];
  const turns = [runTurn(one, 'Stall'), runTurn(other, 'Work')];
  await until(() => model.requests.length === 2);

  expect((await json('stop', one.shortId)).value.state).toBe('stopped');

  expect((await readJob(other.shortId)).state).toBe('running');
  open();
  expect((await Promise.all(turns)).map(({ ending }) => ending)).toEqual(['stopped', 'completed']);
  expect(await json('send', other.shortId, 'More')).toMatchObject({ exitCode: 3 });
});

test.runIf(process.platform === 'linux')('a full disk gives clear errors, and the job stays readable', async () => {
  const { dir, repo } = await agentCli(async (agent) => {
    await agent.finish();
    await agent.shell('seq 100000');
  });
  // The store is a small file system of its own, which only this script sees.
  const script = `
    qa() { "$NODE" "$QA" agent "$@" --json; }
    mkdir -p "$QA_HOME" && mount -t tmpfs -o size=256k none "$QA_HOME" || exit
    qa run --wait Work; id=$(ls "$QA_HOME/jobs")
    cat /dev/zero > "$QA_HOME/filler"
    qa run Other; qa send $id More; qa list
    truncate -s -32k "$QA_HOME/filler"
    qa send $id --wait More
    rm "$QA_HOME/filler"; qa logs $id >/dev/null; qa send $id --wait Again`;
  const { stdout, stderr } = await execa('unshare', ['-Urm', 'sh', '-c', script], {
    cwd: repo,
    env: { NODE: process.execPath, QA, QA_HOME: `${dir}/small` },
    reject: false,
  });

  const [first, refusedRun, refusedSend, listed, cut, last] = stdout.split('\n').map((line) => JSON.parse(line));
  expect(first.state).toBe('done');
  for (const refused of [refusedRun, refusedSend])
    expect(refused).toMatchObject({ exitCode: 4, remedy: expect.stringContaining('The disk is full') });
  expect(listed).toMatchObject([{ state: 'done', turns: 1 }]);
  expect(cut).toMatchObject({ state: 'failed', failureReason: expect.stringContaining('the disk is full') });
  expect(stderr).toContain('the last line is torn');
  expect(last).toMatchObject({ state: 'done', turns: 3 });
});
