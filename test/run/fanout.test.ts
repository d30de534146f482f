import { existsSync, readFileSync, realpathSync, statSync } from 'node:fs';
import path from 'node:path';
import { unzipSync } from 'fflate';
import { expect, test } from 'vitest';
import { SHOP_PLAYBOOK } from '../../fixtures/model/qa/shop-playbook.js';
import { check, type Tester } from '../../fixtures/model/qa/tester.js';
import { sampleTickets, shopProject, ticket } from '../support/project.js';

const greeting = check(1, 'text', { expected: 'Welcome back' });
const greets = ticket(['The page says "Welcome back".']);

test('capture, one probe for each role, fan out, re-verify, report; then recordings take over', async () => {
  const project = await shopProject({
    tickets: sampleTickets('SHOP-4', 'SHOP-6', 'SHOP-7', 'SHOP-8'),
    playbook: SHOP_PLAYBOOK,
    shop: { defects: ['item-count'] },
  });
  const { shop, model, root } = project;
  const { exitCode, run, verdicts, byId } = await project.run('fanout');

  expect(verdicts).toEqual({
    'SHOP-4': 'fail/replayed pass/replayed pass/replayed',
    'SHOP-6': 'pass/replayed pass/replayed pass/replayed',
    'SHOP-7': 'pass/replayed pass/replayed pass/replayed',
    'SHOP-8': 'pass/replayed blocked/none',
  });
  expect(exitCode).toBe(2);
  expect(run.probes.map(({ id }) => id).sort()).toEqual(['probe-admin', 'probe-clerk']);
  expect(shop.loginCount).toBe(2);
  expect(project.op.reads().filter((read) => read.endsWith('/password'))).toHaveLength(2);
  expect(statSync(path.join(root, '.qa/auth/admin.storageState.json')).mode & 0o777).toBe(0o600);
  expect(shop.store.orders.filter(({ name }) => name.startsWith('SHOP-7'))).toEqual([]);

  const threads = [...new Map(model.requests.map((request) => [request.threadId, request])).values()];
  const asked = (id: string) => threads.filter(({ text }) => text.includes(`# Ticket ${id}:`));
  expect(threads.slice(0, 2).every(({ text }) => text.includes('# Ticket probe-'))).toBe(true);
  expect(asked('SHOP-4').map(({ body }) => [body.model, body.reasoning?.effort])).toEqual([
    ['gpt-6.2-sol', 'high'],
    ['gpt-6.2-sol', 'xhigh'],
  ]);
  expect(asked('SHOP-6')).toHaveLength(1);

  expect(JSON.parse(project.read(`${run.dir}/run.json`))).toEqual(run);
  expect(project.read(byId['SHOP-4']!.report)).toMatch(/3 items[^]*13 items/);
  expect(realpathSync(path.join(root, '.qa/reports'))).toBe(realpathSync(path.join(root, run.dir, 'reports')));
  const [failed] = byId['SHOP-4']!.criteria[0]!.opinions[0]!.checks;
  for (const file of [
    failed!.screenshot!,
    byId['SHOP-4']!.attempts[0]!.trace!,
    `${run.dir}/junit.xml`,
    `${run.dir}/report.html`,
  ]) {
    expect(project.has(file), file).toBe(true);
  }
  const traced = Object.entries(unzipSync(readFileSync(path.join(root, byId['SHOP-4']!.attempts[0]!.trace!))))
    .flatMap(([name, bytes]) => (name.endsWith('.trace') ? Buffer.from(bytes).toString().trim().split('\n') : []))
    .map((line) => JSON.parse(line));
  const calls = traced.filter(({ type }) => type === 'before').map(({ title, method }) => title ?? method);
  expect(calls).toEqual(expect.arrayContaining(['goto', expect.stringMatching(/^Check failed: .*13 items/)]));
  expect(calls).not.toEqual(expect.arrayContaining([expect.stringMatching(/ariaSnapshot|screenshot/)]));
  expect(JSON.stringify(traced.filter(({ type }) => type === 'frame-snapshot'))).toContain('13 items');
  expect(byId['SHOP-7']!.attempts[0]!.writes).toMatchObject([{ method: 'PATCH' }]);
  expect(project.list('.qa/recordings')).toEqual(['SHOP-4.json', 'SHOP-6.json', 'SHOP-7.json', 'SHOP-8.json']);
  expect(project.read('.qa/recordings/SHOP-7.json')).toContain('{{unique}}');
  expect(project.read('.qa/recordings/SHOP-7.json')).not.toContain(shop.url);

  const spent = model.requests.length;
  const again = await project.run('fanout', 'SHOP-4', 'SHOP-6', 'SHOP-7');
  expect(again.run.tickets.map(({ verdict, recording }) => `${verdict} ${recording}`)).toEqual([
    'fail replayed',
    'pass replayed',
    'pass replayed',
  ]);
  expect(model.requests).toHaveLength(spent);

  shop.setDefects([]);
  const mended = await project.run('fanout', '--last-failed', '--probe', 'quick');
  expect(mended.verdicts).toEqual({ 'SHOP-4': 'pass/replayed pass/replayed pass/replayed' });
  expect(mended.byId['SHOP-4']).toMatchObject({ recording: 'repaired', previous: { verdict: 'fail' } });
  expect(mended.exitCode).toBe(0);
});

test('the pool rolls at its size, and tickets that share an entry of owns never overlap', async () => {
  const working = new Set<string>();
  const seen: string[][] = [];
  let release = () => {};
  const lastStarted = new Promise<void>((resolve) => (release = resolve));
  const work = async (tester: Tester) => {
    working.add(tester.id);
    seen.push([...working]);
    // The first ticket outlasts all others, which a pool that works in batches would never reach.
    if (tester.id === 'E') release();
    if (tester.id === 'A') await lastStarted;
    await tester.play(greeting);
    working.delete(tester.id);
    await tester.finish();
  };
  const owner = ticket(['The page says "Welcome back".'], { owns: ['order:1'] });
  const project = await shopProject({
    tickets: { A: greets, B: owner, C: owner, D: greets, E: greets },
    playbook: { A: work, B: work, C: work, D: work, E: work },
  });
  const { exitCode } = await project.run('fanout', '--probe', 'quick', '--no-verify');
  expect(exitCode).toBe(0);
  expect(Math.max(...seen.map((ids) => ids.length))).toBeLessThanOrEqual(3);
  expect(seen.filter((ids) => ids.includes('B') && ids.includes('C'))).toEqual([]);
});

test("an agent's trouble blocks its own ticket, with the cause, and no other", async () => {
  const prompts: string[] = [];
  const project = await shopProject({
    config: { concurrency: 6, timeouts: { idle: 8 }, agent: { maxToolCalls: 5 } },
    tickets: {
      GOOD: greets,
      LATE: greets,
      MUTE: greets,
      STALL: greets,
      OUTAGE: greets,
      LOOP: greets,
      SETUP: ticket(['Anything.'], { setup: 'echo no database >&2; exit 3', teardown: 'exit 1' }),
    },
    playbook: {
      GOOD: { moves: [greeting] },
      async LATE(tester) {
        await tester.play(greeting);
        prompts.push(await tester.agent.say!('All good, it passes.'));
        await tester.finish();
      },
      async MUTE({ agent }) {
        await agent.say!('It passes.');
        await agent.say!('It really passes.');
        throw new Error('There was a third turn.');
      },
      STALL: ({ agent }) => agent.stall!(),
      OUTAGE: ({ agent }) => agent.httpError!(500),
      async LOOP(tester) {
        for (;;) await tester.play(['browser_snapshot']);
      },
    },
  });
  const { exitCode, run, byId } = await project.run('fanout', '--probe', 'quick');
  expect(
    Object.fromEntries(run.tickets.map(({ id, verdict, criteria }) => [id, criteria[0]!.cause ?? verdict])),
  ).toEqual({
    GOOD: 'pass',
    LATE: 'pass',
    MUTE: 'no-verdict',
    STALL: 'timeout',
    OUTAGE: 'model',
    LOOP: 'timeout',
    SETUP: 'setup',
  });
  expect(exitCode).toBe(3);
  expect(prompts).toEqual([expect.stringContaining('without an accepted qa_finish')]);
  expect(byId.SETUP!.criteria[0]!.reason).toContain('exited with 3: no database');
  expect(byId.SETUP!.warnings).toEqual([expect.stringContaining('TEARDOWN FAILED')]);
});

test('a failed probe starts no ticket, and a usage limit or a budget ends the run early', async () => {
  let trouble = 'probe';
  const work = async (tester: Tester) => {
    if (trouble === 'limit')
      await tester.agent.httpError!(429, {
        error: { type: 'usage_limit_reached', message: 'The usage limit has been reached' },
      });
    else await tester.follow({ moves: [greeting] });
  };
  const project = await shopProject({
    config: { concurrency: 1 },
    tickets: { A: greets, B: greets, C: greets },
    playbook: { A: work, B: work, C: work, 'probe-admin': { moves: [], blocked: { 1: 'I see a login form.' } } },
  });
  const threads = () => new Set(project.model.requests.map(({ threadId }) => threadId)).size;

  const unprobed = await project.run('fanout');
  expect([unprobed.exitCode, unprobed.run.tickets, threads()]).toEqual([4, [], 1]);
  expect(unprobed.stderr).toMatch(/probe of the role "admin" did not pass.*I see a login form/);

  trouble = 'limit';
  const limited = await project.run('fanout', '--probe', 'quick');
  expect([limited.exitCode, limited.run.state, threads()]).toEqual([4, 'stopped', 2]);
  expect(limited.stderr).toContain('Wait for the limit to reset');

  trouble = 'none';
  const budgeted = await project.run('fanout', '--probe', 'quick', '--max-tokens', '100');
  expect([budgeted.exitCode, Object.keys(budgeted.verdicts)]).toEqual([3, ['A']]);
  expect(budgeted.run.stopReason).toContain('budget of 100 tokens');
});

test('--dry-run shows the plan and the prompts, with ticket text as text, and starts nothing', async () => {
  const criterion = 'It shows "{{> secret}} <b>&amp; {{ticket.id}}".';
  const project = await shopProject({ tickets: { T: ticket([criterion]) }, playbook: {} });
  const { exitCode, stdout } = await project.start('fanout', '--dry-run');
  expect(exitCode).toBe(0);
  expect(stdout).toContain('Capture:  admin');
  expect(stdout).toContain(`1. ${criterion}`);
  expect([project.shop.requests, project.model.requests, project.op.calls()]).toEqual([[], [], []]);
  expect(existsSync(path.join(project.root, '.qa/runs'))).toBe(false);
});

test('qa probe runs alone, with an agent or with none; a wrong password exits 4 before any job', async () => {
  const project = await shopProject({ tickets: { A: greets }, playbook: {} });
  const quick = await project.run('probe', '--quick');
  expect([quick.exitCode, Object.keys(quick.verdicts), project.model.requests]).toEqual([
    0,
    ['probe-admin', 'probe-clerk'],
    [],
  ]);
  const full = await project.run('probe', 'clerk');
  expect([full.exitCode, full.verdicts]).toEqual([0, { 'probe-clerk': 'pass/checked' }]);

  const state = path.join(project.root, '.qa/auth/admin.storageState.json');
  const [saved, spent] = [readFileSync(state, 'utf8'), project.model.requests.length];
  project.op.update({
    fields: { 'op://QA/Shop admin/username': 'admin@shop.test', 'op://QA/Shop admin/password': 'not-the-one' },
  });
  const refused = await project.run('fanout');
  expect(refused.exitCode).toBe(4);
  expect(refused.stderr).toContain('Wrong e-mail or password.');
  expect([project.shop.wrongPasswordCount, project.model.requests.length, readFileSync(state, 'utf8')]).toEqual([
    1,
    spent,
    saved,
  ]);
});

test('a site without roles needs no login, and one that is down exits 4', async () => {
  const project = await shopProject({
    tickets: { A: greets },
    playbook: { A: { moves: [greeting] } },
    shop: { login: 'none' },
    config: { roles: {} },
  });
  const up = await project.run('fanout');
  expect([up.exitCode, up.verdicts, project.op.calls()]).toEqual([0, { A: 'pass/replayed' }, []]);
  await project.shop.close();
  const down = await project.run('fanout');
  expect([down.exitCode, down.run.tickets]).toEqual([4, []]);
  expect(down.stderr).toContain('The app does not answer');
});
