import { expect, test } from 'vitest';
import { check, click, open, type, type Playbook, type Tester } from '../../fixtures/model/qa/tester.js';
import { shopProject, ticket } from '../support/project.js';
import { writeFiles } from '../support/scratch.js';

const says = (criterion: number, expected: string) => check(criterion, 'text', { expected });

test('a login that dies under three jobs is captured again once, and no ticket fails', async () => {
  const waiting: (() => void)[] = [];
  /** The first time round, the server ends the login once all three agents are at work. */
  const meet = () =>
    new Promise<void>((resolve) => {
      if (waiting.push(resolve) === 3) project.shop.endAllLogins();
      if (waiting.length >= 3) waiting.forEach((release) => release());
    });
  const search = async (tester: Tester) => {
    await meet();
    await tester.follow({
      moves: [type(/searchbox/, 'Cedar'), check(1, 'count', { target: '#orders tbody tr', expected: 3 })],
    });
  };
  const finds = ['Searching for Cedar leaves 3 orders.'];
  const playbook: Playbook = {
    A: search,
    B: search,
    async WRITER(tester) {
      await tester.play(click(/button "Rename Spring/), type(/textbox "New name"/, 'Renamed', true));
      await search(tester);
    },
  };
  const project = await shopProject({
    shop: { session: 'sessionStorage' },
    tickets: {
      A: ticket(finds, { url: '/orders' }),
      B: ticket(finds, { url: '/orders' }),
      WRITER: ticket(finds, { url: '/orders', changes: ['Rename an order'] }),
    },
    playbook,
  });
  const { exitCode, verdicts, byId, run } = await project.run('fanout', '--probe', 'quick');
  expect(verdicts).toEqual({ A: 'pass/replayed', B: 'pass/replayed', WRITER: 'blocked/none' });
  expect([exitCode, project.shop.loginCount]).toEqual([3, 2]);

  const spans = run.tickets.flatMap(({ attempts }) =>
    attempts.map(({ task, startedAt, seconds }) => {
      const start = Date.parse(startedAt);
      return { task, start, end: start + Math.round(seconds * 1000) };
    }),
  );
  for (const id of ['A', 'B']) {
    const agents = byId[id]!.attempts.filter(({ kind }) => kind === 'agent');
    expect(agents.map(({ fault }) => fault?.cause)).toEqual(['login', undefined]);
    const retry = spans.find(({ task }) => task === `${id}.2`)!;
    expect(spans.filter(({ start, end }) => start < retry.end && end > retry.start)).toEqual([retry]);
  }

  expect(byId.WRITER!.criteria[0]).toMatchObject({
    cause: 'login',
    reason: expect.stringMatching(/not repeated.*PATCH \S+\/api\/orders\/1001.*no setup/),
  });
  expect(project.shop.requests.filter(({ method }) => method === 'PATCH')).toHaveLength(1);
});

test('single-use refresh tokens keep every job signed in, and a password as short as e2 garbles nothing', async () => {
  const shelves = ticket(['Picking a shelf says "Picked e20".', 'The account says "Signed in as Admin".'], {
    url: '/lab/short-secret',
  });
  const plan = {
    moves: [click(/button "Shelf e20"/), says(1, 'Picked e20'), open('/account'), says(2, 'Signed in as Admin')],
  };
  const project = await shopProject({
    shop: { session: 'rotating', accounts: { admin: { password: 'e2' } } },
    tickets: { A: shelves, B: shelves },
    playbook: { A: plan, B: plan },
  });
  const { exitCode, verdicts, stderr, run } = await project.run('fanout', '--probe', 'quick');
  expect(verdicts).toEqual({ A: 'pass/replayed pass/replayed', B: 'pass/replayed pass/replayed' });
  expect(exitCode).toBe(0);
  expect(stderr).toContain('roles.admin.login.shared: false');
  expect(run.tickets.flatMap(({ attempts }) => attempts.flatMap(({ fault }) => fault ?? []))).toEqual([]);
  expect(project.model.requests.map(({ text }) => text).join()).toMatch(/Shelf e2\\" \[ref=e\d+\]/);
});

test('headers are not silently withheld from a site on plain HTTP', async () => {
  // The shop itself, under a spelling of its loopback address that is not trusted by default.
  const project = await shopProject({ tickets: { A: ticket(['Anything.']) }, playbook: {} });
  const host = `[::ffff:7f00:1]:${new URL(project.shop.url).port}`;
  writeFiles(project.root, { '.qa/config.yaml': `baseUrl: http://${host}\nheaders: { x-stage: blue }\n` });
  const { exitCode, stderr } = await project.start('fanout');
  expect([exitCode, project.shop.requests]).toEqual([4, []]);
  expect(stderr).toContain(`insecureHosts: ["${host}"]`);
});
