// `npm run test:queue` runs this with 60 tickets.
import { existsSync } from 'node:fs';
import path from 'node:path';
import { Redis } from 'ioredis';
import { expect, test } from 'vitest';
import { SHOP_PLAYBOOK } from '../../fixtures/model/qa/shop-playbook.js';
import { check, click, type, type Playbook, type Tester } from '../../fixtures/model/qa/tester.js';
import { outcomeOf, sampleTickets, shopProject, ticket } from '../support/project.js';
import { background, redisFor, startWorker, until } from './pool.js';

const COUNT = Number(process.env.QA_POOL_TICKETS ?? 4);
const TIMEOUT = 240_000 + COUNT * 20_000;
const forever = () => new Promise(() => {});

const greets = (settings = {}) => ticket(['The page says "Welcome back".'], settings);
const greeting = { moves: [check(1, 'text', { expected: 'Welcome back' })] };
const miscounts = ticket(['The summary says "3 items".'], { url: '/orders/1001', expect: 'fail' });
const kindOf = (number: number) => ['WRONG', 'OWNER', 'OWNER'][number % 12] ?? 'PLAIN';
const kinds = { WRONG: miscounts, OWNER: greets({ owns: ['order:1'] }), PLAIN: greets() };
const tickets = {
  'A-SEEDED': sampleTickets('SHOP-7')['SHOP-7']!,
  ...Object.fromEntries(
    Array.from({ length: COUNT - 1 }, (_, number) => [
      `${kindOf(number)}-copy${number}`,
      kinds[kindOf(number) as keyof typeof kinds],
    ]),
  ),
};
const playbook: Playbook = {
  'A-SEEDED': SHOP_PLAYBOOK['SHOP-7']!,
  WRONG: { moves: [check(1, 'text', { target: '#item-count', expected: '3 items' })] },
  OWNER: greeting,
  PLAIN: greeting,
};
const rename = (tester: Tester, name: string) =>
  tester.play(click(new RegExp(`button "Rename ${name}`)), type(/textbox "New name"/, `${name} x`), click(/"Save"/));

test(
  'three workers give the verdicts of one process, though one is killed and Redis too',
  { timeout: TIMEOUT },
  async (context) => {
    const redis = await redisFor(context);
    const shop = { defects: ['item-count' as const] };
    const stuck = new Set<string>();
    const owners = { now: 0, most: 0 };
    const alone = await shopProject({ tickets, playbook, shop });
    const project = await shopProject({
      shop,
      tickets: {
        ...tickets,
        'A-BARE': ticket(['The order is renamed.'], { url: '/orders', changes: ['Rename "Spring restock"'] }),
      },
      playbook: {
        ...playbook,
        // The first worker gets these two, and is killed when both have written.
        'A-BARE': (tester) => rename(tester, 'Spring restock').then(() => (stuck.add(tester.id), forever())),
        'A-SEEDED': (tester) =>
          stuck.has(tester.id)
            ? tester.follow(SHOP_PLAYBOOK['SHOP-7']!)
            : rename(tester, 'SHOP-7').then(() => (stuck.add(tester.id), forever())),
        async OWNER(tester) {
          owners.most = Math.max(owners.most, ++owners.now);
          await tester.play(...greeting.moves);
          owners.now--;
          await tester.finish();
        },
      },
    });
    const probe = COUNT > 4 ? [] : ['--probe', 'quick'];

    const doomed = startWorker(project, redis.url, { concurrency: 2 });
    // The submitter has neither `op` nor a model.
    const submitter = background(
      ['fanout', '--queue', redis.url, '--queue-wait', '120', '--json', ...probe],
      project.root,
    );
    await until(() => stuck.size === 2);
    const others = [startWorker(project, redis.url), startWorker(project, redis.url)];
    await Promise.all(others.map((worker) => worker.says('Run ')));
    await doomed.kill();
    const baseline = alone.run('fanout', ...probe);
    await submitter.says(`${Math.ceil(COUNT / 4)}/${COUNT + 1}]`);
    await redis.kill();
    await submitter.says('does not answer');
    await redis.start();

    const { run, byId, verdicts, exitCode, stderr } = outcomeOf(await submitter.ended);
    const { 'A-BARE': bare, ...rest } = verdicts;
    expect(rest).toEqual((await baseline).verdicts);
    expect(Object.values(rest).filter((verdict) => /^(pass|fail)\/replayed/.test(verdict))).toHaveLength(COUNT);
    expect([exitCode, run.state]).toEqual([2, 'finished']);
    const reported = [...stderr.matchAll(/^\[ *\d+\/\d+\] +\S+ +(\S+)/gm)].map(([, id]) => id!);
    expect(reported.sort()).toEqual([...Object.keys(tickets), 'A-BARE'].sort());
    expect(owners.most).toBe(1);

    expect(bare).toBe('blocked/none');
    expect(byId['A-BARE']!.criteria[0]!.reason).toContain('may have changed data');
    expect(project.shop.requests.filter((it) => it.method === 'PATCH' && it.path.endsWith('/1001'))).toHaveLength(1);
    expect(project.shop.store.orders.filter(({ name }) => name.startsWith('SHOP-7'))).toEqual([]);

    const files = JSON.stringify(run).match(/\.qa\/runs\/[^"]+/g)!;
    expect(files.filter((file) => !project.has(file))).toEqual([]);
    expect(byId['WRONG-copy0']!.attempts[0]!.trace).toMatch(/^\.qa\/runs\/.*trace\.zip$/);
    expect(run.tickets.flatMap(({ warnings }) => warnings)).toEqual([]);
    expect(project.list('.qa/recordings')).toEqual(alone.list('.qa/recordings'));
    expect(project.has('.qa/auth')).toBe(false);
    expect(new Set(run.probes.map(({ worker }) => worker)).size).toBe(3);
    for (const { cwd } of others) expect(existsSync(path.join(cwd, '.qa/recordings'))).toBe(false);

    const written = redis.everWritten();
    const cookies = new Set(JSON.stringify(project.shop.requests).match(/(?<=shop_session=)\w+/g));
    expect(written).toContain('Order renamed');
    expect(cookies.size).toBeGreaterThanOrEqual(3);
    for (const secret of [...cookies, 'c4nary', 'seed.js', 'op://'])
      expect(written.includes(secret), secret).toBe(false);
    const client = new Redis(redis.url);
    const left = await client.keys('*');
    const events = await client.xrange(
      left.find((key) => key.endsWith(':events'))!,
      '-',
      '+',
    );
    client.disconnect();
    expect(left.filter((key) => /:(inbox|notice|hold):|:tickets-1:\w{16}-/.test(key))).toEqual([]);
    expect(JSON.stringify(events)).not.toContain('bundle');

    const ends = await Promise.all(others.map((worker) => worker.interrupt()));
    expect(ends.map((end) => end.exitCode)).toEqual([130, 130]);
    expect([stderr, JSON.stringify(run), ...ends.map((end) => end.stderr)].join()).not.toContain('c4nary');
  },
);
