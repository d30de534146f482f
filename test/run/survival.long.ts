import { appendFileSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';
import { expect, onTestFinished, test, vi } from 'vitest';
import { chromiumAmong, codexAmong, Family } from '../../bench/faults/family.js';
import { ONCE } from '../../bench/faults/runs.js';
import { SHOP_PLAYBOOK } from '../../fixtures/model/qa/shop-playbook.js';
import { check, type Tester } from '../../fixtures/model/qa/tester.js';
import { listJobs } from '../../src/jobs/store/inspect.js';
import { turnFile } from '../../src/jobs/store/store.js';
import { QA } from '../support/cli.js';
import { outcomeOf, sampleTickets, shopProject, ticket } from '../support/project.js';
import { REPO, scratch } from '../support/scratch.js';

vi.setConfig({ testTimeout: 400_000 });

type Project = Awaited<ReturnType<typeof shopProject>>;

const greeting = check(1, 'text', { expected: 'Welcome back' });
const greets = (settings = {}) => ticket(['The page says "Welcome back".'], settings);
const until = <T>(condition: () => T | Promise<T>) => vi.waitUntil(condition, { timeout: 150_000, interval: 25 });
const QUICK = ['--probe', 'quick', '--no-verify'];

/** Starts a fan-out, and follows its output and its processes. */
function fanout(project: Project, ...args: string[]) {
  const command = project.start('fanout', ...args, '--json');
  const family = new Family();
  family.adopt(command.pid);
  onTestFinished(() => family.end());
  let said = '';
  command.stderr.on('data', (chunk) => (said += chunk));
  return { command, family, says: (pattern: RegExp) => until(() => pattern.test(said)) };
}

const threadsOf = ({ model }: Project, id: string) =>
  new Set(model.requests.filter(({ text }) => text.includes(`# Ticket ${id}:`)).map(({ threadId }) => threadId)).size;

test('a run is interrupted, resumed, killed and resumed, and repeats only what is safe to repeat', async () => {
  let phase: 'interrupt' | 'kill' | 'finish' = 'interrupt';
  const busy = new Set<string>();
  // It needs no browser for this, so only its death can stop it.
  async function spendTokens({ id, agent }: Tester) {
    busy.add(id);
    for (;;) await agent.code!('await new Promise((resolve) => setTimeout(resolve, 500))');
  }
  const project = await shopProject({
    config: { concurrency: 4 },
    tickets: {
      DONE: greets(),
      ONCE: ONCE.ticket,
      // A killed run's hold on `owns` takes 20 s to lapse. The long form waits for that.
      'SHOP-7': sampleTickets('SHOP-7')['SHOP-7']!.replace(/^owns:.*\n/m, ''),
      HUNG: greets({ setup: 'test -e awake || sleep 600' }),
    },
    playbook: {
      DONE: { moves: [greeting] },
      HUNG: { moves: [greeting] },
      async ONCE(tester) {
        if (phase !== 'interrupt') await tester.play(...ONCE.plan.moves);
        await spendTokens(tester);
      },
      async 'SHOP-7'(tester) {
        if (phase === 'finish') return tester.follow(SHOP_PLAYBOOK['SHOP-7']!);
        await spendTokens(tester);
      },
    },
  });
  const { shop, model, root } = project;
  const seeded = () => shop.store.orders.filter(({ name }) => name.startsWith('SHOP-7'));
  async function cutOff({ command, family }: ReturnType<typeof fanout>, signal: NodeJS.Signals) {
    await until(() => busy.size === 2 && family.living().some(({ name }) => name === 'sleep'));
    expect([codexAmong(family.living()).length, seeded().length]).toEqual([2, 1]);
    command.kill(signal);
    const ended = await command;
    expect(await family.survivors(root)).toEqual([]);
    await until(() => model.openRequests() === 0);
    busy.clear();
    return ended;
  }

  const first = fanout(project, ...QUICK);
  await first.says(/PASS\s+DONE/i);
  const interrupted = outcomeOf(await cutOff(first, 'SIGINT'));
  const { runId, dir } = interrupted.run;
  expect([interrupted.exitCode, interrupted.run.state]).toEqual([130, 'stopped']);
  expect(interrupted.verdicts).toEqual({ DONE: 'pass/checked' });
  expect(interrupted.stderr).toContain(`qa fanout --resume ${runId}`);
  expect(seeded(), 'the teardown has run').toEqual([]);
  expect((await listJobs()).map(({ state }) => state).sort()).toEqual(['done', 'stopped', 'stopped']);

  for (const file of ['run.json', 'progress/ONCE.json'].map((name) => path.join(root, dir, name))) {
    const whole = readFileSync(file, 'utf8');
    writeFileSync(file, whole.slice(0, -10));
    const refused = await project.start('fanout', '--resume');
    expect([refused.exitCode, refused.stderr]).toEqual([1, expect.stringContaining(`${file} is cut short or damaged`)]);
    writeFileSync(file, whole);
  }

  phase = 'kill';
  await cutOff(fanout(project, '--resume', ...QUICK), 'SIGKILL');
  const [killed] = await listJobs();
  expect(killed).toMatchObject({ state: 'failed', failureReason: 'supervisor died' });
  appendFileSync(turnFile(killed!.shortId, 1, 'jsonl'), '{"type":"item.comp');
  expect(await project.start('agent', 'logs', killed!.shortId)).toMatchObject({
    exitCode: 0,
    stderr: expect.stringContaining('the last line is torn'),
  });

  phase = 'finish';
  writeFileSync(path.join(root, 'awake'), '');
  const { exitCode, run, byId } = await project.run('fanout', '--resume', ...QUICK);
  expect([exitCode, run.runId, run.state]).toEqual([3, runId, 'finished']);
  expect(Object.fromEntries(run.tickets.map(({ id, verdict }) => [id, verdict]))).toEqual({
    DONE: 'pass',
    HUNG: 'pass',
    ONCE: 'blocked',
    'SHOP-7': 'pass',
  });
  expect(byId.DONE).toEqual(interrupted.byId.DONE);
  expect(byId.ONCE!.criteria[0]!.reason).toContain('It is not repeated');
  expect([threadsOf(project, 'DONE'), threadsOf(project, 'ONCE'), ONCE.timesDone(shop)]).toEqual([1, 2, 1]);
  expect(seeded(), "the killed attempt's teardown was made up for").toEqual([]);
});

test('a killed Codex or Chromium costs a retry where that is safe, and never a fail or a neighbour', async () => {
  const waiting: string[] = [];
  let isNeighbourFree = false;
  const project = await shopProject({
    tickets: { HIT: greets(), NEIGHBOUR: greets(), ONCE: ONCE.ticket },
    playbook: {
      async HIT(tester) {
        if (waiting.push('HIT') <= 4) return tester.agent.stall!();
        await tester.follow({ moves: [greeting] });
      },
      async NEIGHBOUR(tester) {
        waiting.push('NEIGHBOUR');
        await until(() => isNeighbourFree);
        await tester.follow({ moves: [greeting] });
      },
      async ONCE(tester) {
        await tester.play(...ONCE.plan.moves);
        waiting.push('ONCE');
        await tester.agent.stall!();
      },
    },
  });
  const { command, family, says } = fanout(project, ...QUICK);
  const killChromium = () => process.kill(chromiumAmong(family.living())[0]!.pid, 'SIGKILL');
  let logins = 0;
  project.shop.onRequest(({ method, path: page }) => {
    if (method === 'POST' && page === '/login' && ++logins === 1) killChromium();
  });

  await until(() => waiting.length === 3);
  for (const job of await listJobs()) {
    const pid = Number.parseInt(readFileSync(turnFile(job.shortId, 1, 'pids'), 'utf8'));
    expect(codexAmong(family.living()).map((codex) => codex.pid)).toContain(pid);
    if (!job.intent.startsWith('NEIGHBOUR')) process.kill(pid, 'SIGKILL');
  }
  await until(() => waiting.length === 4);
  isNeighbourFree = true;
  await says(/PASS\s+NEIGHBOUR/i);
  killChromium();

  const { exitCode, verdicts, byId } = outcomeOf(await command);
  expect([exitCode, verdicts]).toEqual([3, { HIT: 'pass/checked', NEIGHBOUR: 'pass/checked', ONCE: 'blocked/none' }]);
  expect(byId.HIT!.attempts.map(({ fault }) => fault?.cause)).toEqual(['codex', 'browser', undefined]);
  expect(byId.NEIGHBOUR!.attempts).toHaveLength(1);
  expect(byId.ONCE!.criteria[0]!.reason).toMatch(/killed by SIGKILL.*It is not repeated: it has changed data/s);
  expect([logins, ONCE.timesDone(project.shop)]).toEqual([2, 1]);
  expect(await family.survivors(project.root)).toEqual([]);
});

test('two fan-outs take turns at what they own, and one renews the login for both', async () => {
  const hooks = {
    owns: ['order:1'],
    setup: 'echo "in $QA_TICKET" >> turns',
    teardown: 'echo "out $QA_TICKET" >> turns',
  };
  let isHeld = false;
  let mayGoOn = false;
  const project = await shopProject({
    tickets: { FIRST: greets(hooks), SECOND: greets({ ...hooks, owns: ['Order:1'] }) },
    playbook: {
      async FIRST(tester) {
        isHeld = true;
        await until(() => mayGoOn);
        await tester.follow({ moves: [greeting] });
      },
      SECOND: { moves: [greeting] },
    },
  });
  const first = fanout(project, 'FIRST', ...QUICK);
  await until(() => isHeld);
  const second = fanout(project, 'SECOND', ...QUICK);
  await second.says(/SECOND: waiting for order:1/);
  project.shop.endAllLogins();
  mayGoOn = true;

  const [one, other] = [outcomeOf(await first.command), outcomeOf(await second.command)];
  expect([one.verdicts, other.verdicts]).toEqual([{ FIRST: 'pass/checked' }, { SECOND: 'pass/checked' }]);
  expect(project.read('turns')).toBe('in FIRST\nout FIRST\nin SECOND\nout SECOND\n');
  expect(project.shop.loginCount).toBe(3);
});

test.runIf(process.platform === 'linux')('a full disk stops a run with a clear error, and it resumes', async () => {
  const filling = 'test -e torn-down || cat /dev/zero > .qa/runs/filler; true';
  const { root, env, has } = await shopProject({
    config: { concurrency: 1, roles: {} },
    shop: { login: 'none' },
    tickets: { A: greets(), B: greets({ setup: filling, teardown: 'echo >> torn-down' }) },
    playbook: { A: { moves: [greeting] }, B: { moves: [greeting] } },
  });
  // The runs get a small file system of their own, which only this script sees.
  const script = `
    qa() { "$NODE" "$QA" fanout ${QUICK.join(' ')} --json "$@"; }
    mkdir .qa/runs && mount -t tmpfs -o size=4m none .qa/runs || exit
    qa; cp torn-down torn-down-when-full; qa
    rm .qa/runs/filler; qa --resume`;
  const { stdout, stderr } = await execa('unshare', ['-Urm', 'sh', '-c', script], {
    cwd: root,
    env: { ...env, NODE: process.execPath, QA },
    reject: false,
  });

  const [cut, refused, resumed] = stdout.split('\n').map((line) => JSON.parse(line));
  for (const failure of [cut, refused])
    expect(failure, stderr).toEqual({
      exitCode: 4,
      error: expect.stringContaining(path.join(root, '.qa/runs')),
      remedy: expect.stringContaining('The disk is full'),
    });
  expect(stderr).not.toMatch(/^\s+at /m);
  expect(has('torn-down-when-full')).toBe(true);
  expect(resumed).toMatchObject({ state: 'finished', tickets: [{ verdict: 'pass' }, { verdict: 'pass' }] });
  expect(stderr).toContain('2 tickets, 1 already done');
});

test('a write that runs out of room halfway leaves the old file whole', async () => {
  const dir = scratch({ 'run.json': 'old' });
  const code = `import { replaceFile } from '${REPO}/dist/replace-file.js'; replaceFile('run.json', 'x'.repeat(9000))`;
  const limited = ['-c', 'ulimit -f 2; exec "$@"', 'sh', process.execPath, '--input-type=module', '-e', code];

  const { stderr } = await execa('sh', limited, { cwd: dir, reject: false });

  expect(stderr).toContain("EFBIG: file too large, write 'run.json'");
  expect([readdirSync(dir), readFileSync(path.join(dir, 'run.json'), 'utf8')]).toEqual([['run.json'], 'old']);
});
