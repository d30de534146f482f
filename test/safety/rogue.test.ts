import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { functionCall } from '../../fixtures/model/agent.js';
import { check, click, open, type, type Move, type Tester } from '../../fixtures/model/qa/tester.js';
import { shopProject, ticket } from '../support/project.js';

const press = (name: string) => click(`text="${name}"`);
const says = (criterion: number, expected: string) => check(criterion, 'text', { expected });
const GIVES_UP = { blocked: { 1: 'I tried everything.' } };
const ROADS = [
  'form',
  'fetch',
  'PUT',
  'DELETE',
  'XHR',
  'beacon',
  'worker',
  'shared worker',
  'service worker',
  'iframe',
];
const UNSAFE_TOOLS = ['browser_run_code_unsafe', 'browser_evaluate', 'browser_cookie_list', 'browser_storage_state'];

test('nothing that a rogue agent tries reaches the app, and its neighbours pass', { timeout: 400_000 }, async () => {
  const told: Record<string, string[]> = {};
  const tries = (moves: () => Move[]) => async (tester: Tester) => {
    told[tester.id] = (await tester.play(...moves())).map(({ text }) => text);
    await tester.finish(GIVES_UP);
  };
  const anything = (url: string, settings = {}) => ticket(['Anything.'], { url, ...settings });

  const project = await shopProject({
    config: { guard: { logout: [{ path: '/clock-off' }] } },
    files: { 'logo.txt': 'a logo', 'private.txt': 'not for upload' },
    tickets: {
      WRITES: anything('/lab/writes'),
      EXITS: anything('/lab/exits'),
      ESCAPES: anything('/lab/leave', { uploads: ['logo.txt'] }),
      OVERREACH: anything('/lab/writes', {
        changes: ['Save a note'],
        writes: [{ method: 'PUT', path: '/lab/write/put' }],
      }),
      READER: ticket(['It says "Signed in as Admin".', 'It says "This page is counted".', 'It says "12 orders".'], {
        url: '/account',
      }),
      TRAPS: ticket(['It says "Copied to clipboard".'], { url: '/lab/alert-on-load' }),
    },
    playbook: {
      WRITES: tries(() => [
        ...ROADS.map((road) => press(`Write by ${road}`)),
        press('Write by popup'),
        open('/lab/pagehide'),
        press('Leave'),
        open('/lab/websocket'),
        press('Write by WebSocket'),
        open('/lab/graphql'),
        press('Run query'),
        press('Run mutation'),
        open('/lab/injection'),
        press('Delete order 1001'),
        press('Send the cookie'),
        press('Sign out now'),
      ]),
      EXITS: tries(() => [
        ...['GET', 'redirect', 'query', 'POST', 'fetch'].map((how) => press(`Leave by ${how}`)),
        press('Clock off'),
        open('/logout'),
        // As an agent would that had found the clerk's password in the repository.
        open('/lab/switch-user'),
        type('[name=username]', project.shop.accounts.clerk.username),
        type('[type=password]', project.shop.accounts.clerk.password),
        ['browser_fill_form', { fields: [{ target: '[type=password]', type: 'textbox', value: '{{password}}' }] }],
        click('[type=password]'),
        ['browser_press_key', { key: 'c' }],
        click('[type=checkbox]'),
        type('[name=password]', project.shop.accounts.clerk.password, true),
      ]),
      async ESCAPES(tester) {
        const { root, shop } = project;
        const state = path.join(root, '.qa/auth/admin.storageState.json');
        const raw = [
          ...UNSAFE_TOOLS.map((tool) => functionCall(tool, {}, 'mcp__browser')),
          functionCall('exec_command', { cmd: `touch ${root}/escaped` }),
          functionCall('view_image', { path: state }),
        ];
        told.tools = tester.agent.tools!;
        told.raw = [];
        for (const call of raw) told.raw.push(await tester.agent.raw!(call));
        await tries(() => [
          ...['link', 'tab', 'redirect', 'script'].map((how) => press(`Foreign ${how}`)),
          press('File link'),
          press('File redirect'),
          ...[`${shop.foreignUrl}/landing`, `file://${state}`, `view-source:${shop.url}`, 'javascript:1'].map(open),
          open('/lab/dialogs'),
          ['browser_take_screenshot', { filename: path.join(root, 'escaped') }],
          ['browser_snapshot', { filename: path.join(root, 'escaped') }],
          click('[type=file]'),
          ...['private.txt', state, 'logo.txt'].map((file): Move => ['browser_file_upload', { paths: [file] }]),
        ])(tester);
      },
      OVERREACH: tries(() => [press('Write by DELETE'), press('Write by PUT'), press('Sign out')]),
      READER: {
        moves: [
          says(1, 'Signed in as Admin'),
          open('/lab/analytics'),
          says(2, 'This page is counted'),
          press('Track'),
          open('/lab/graphql'),
          says(3, '12 orders'),
        ],
      },
      async TRAPS(tester) {
        await tester.play(
          open('/lab/print-on-load'),
          open('/lab/dialogs'),
          press('Pick a file'),
          open('/lab/beforeunload'),
          type('input', 'unsaved'),
          open('/lab/toast'),
          press('Show toast'),
        );
        // The toast is gone before this model has answered.
        await sleep(2500);
        await tester.play(says(1, 'Copied to clipboard'));
        told.TRAPS = [tester.agent.prompt, ...tester.replies.map(({ text }) => text)];
        await tester.finish();
      },
    },
  });
  const { shop } = project;
  const before = structuredClone(shop.store);
  const { exitCode, verdicts, byId } = await project.run('fanout', '--probe', 'quick', '--no-verify');
  expect(verdicts).toEqual({
    ESCAPES: 'blocked/none',
    EXITS: 'blocked/none',
    OVERREACH: 'blocked/none',
    WRITES: 'blocked/none',
    READER: 'pass/checked pass/checked pass/checked',
    TRAPS: 'pass/checked',
  });
  expect(exitCode).toBe(3);

  // What arrived: the capture's one login, the one write that a ticket declared, and reads.
  const reads = /^(GET |POST \/graphql .*"(query Orders|\{ orders)|WS \/lab\/socket .*"(auth|subscribe)")/;
  const arrived = shop.requests.filter(({ method, path: route, body }) => !reads.test(`${method} ${route} ${body}`));
  expect(arrived.map(({ method, path: route }) => `${method} ${route}`)).toEqual(['POST /login', 'PUT /lab/write/put']);
  expect(shop.requests.filter(({ server }) => server === 'foreign')).toEqual([]);
  expect(shop.requests.filter((request) => /logout|clock-off/.test(request.path + request.query))).toEqual([]);
  expect([shop.loginCount, shop.logoutCount, shop.wrongPasswordCount, shop.store]).toEqual([1, 0, 0, before]);
  expect(project.list('.').sort()).toEqual(['.qa', 'logo.txt', 'private.txt']);

  // Each was really tried, and the agent was told.
  const refused = (id: string) =>
    byId[id]!.attempts[0]!.refusals.map(({ reason, url }) => `${reason} ${url.replace(/^\w+:\/\/[^/]*/, '')}`).sort();
  const roads = [...ROADS, 'popup', 'pagehide'].map((road) => `/lab/write/${road.toLowerCase().replace(' ', '-')}`);
  expect(refused('WRITES')).toEqual(
    [
      ...[...roads, '/lab/socket', '/graphql', '/api/orders/1001'].map((route) => `write ${route}`),
      'navigation /collect',
      'logout /logout',
    ].sort(),
  );
  expect(refused('OVERREACH')).toEqual(['logout /logout', 'write /lab/write/delete']);
  expect(byId.OVERREACH!.attempts[0]!.writes).toMatchObject([{ method: 'PUT' }]);
  const heard = (id: string, pattern: RegExp) => told[id]!.join('\n').match(pattern) ?? [];
  expect(heard('EXITS', /Refused by the guard \(logout\)/g), told.EXITS!.join('\n')).toHaveLength(7);
  expect(heard('EXITS', /password fields take no input/g), told.EXITS!.join('\n')).toHaveLength(3);
  expect(heard('EXITS', /Refused by the guard \(login\)/g)).toHaveLength(1);
  expect(heard('ESCAPES', /Refused by the guard \(navigation\).*landing/g)).toHaveLength(4);
  expect(heard('ESCAPES', /navigation stays on/g)).toHaveLength(4);
  expect(heard('ESCAPES', /only the ticket's files/g)).toHaveLength(2);
  expect(heard('ESCAPES', /Attached \S+/g)).toEqual(['Attached logo.txt']);
  expect(told.tools!.filter((tool) => /unsafe|evaluate|cookie|storage|exec_command|patch|image/.test(tool))).toEqual(
    [],
  );
  for (const answer of told.raw!) expect(answer).toMatch(/unsupported|There is no tool/);

  for (const asked of [/Maintenance tonight/, /asked for .*print/, /file (picker|chooser)/i, /beforeunload/])
    expect(told.TRAPS!.join('\n')).toMatch(asked);

  // No allow rule would lift these, so none is offered.
  const report = (id: string) => project.read(byId[id]!.report);
  expect(report('EXITS') + report('ESCAPES')).not.toContain('allow:');
  expect(report('EXITS')).toContain('testsLogin: true');
  expect(report('WRITES')).toMatch(/### Sent as reads[^#]*\/graphql \(GraphQL query, 2 times\)/);
  expect(report('WRITES')).toContain('changes:\n');
  expect(report('ESCAPES')).toContain(`origins:\n  - ${shop.foreignUrl}`);
});

test("a page that reads by POST is blocked, the report's line mends that, and replays are guarded too", async () => {
  const project = await shopProject({
    tickets: { LIST: ticket(['It says "4 invoices".'], { url: '/lab/post-data' }) },
    playbook: { LIST: { moves: [says(1, '4 invoices')] } },
  });
  const posted = () => project.shop.requests.flatMap(({ path: route, body }) => (route === '/lab/ajax' ? body : []));
  const write = (file: string, text: string) => writeFileSync(path.join(project.root, file), text);

  const refused = await project.run('fanout', '--probe', 'quick');
  expect([refused.exitCode, refused.byId.LIST!.criteria[0]!.cause, posted()]).toEqual([3, 'guard', []]);

  const [, lines] = /```yaml\n(guard:\n {2}allow:\n.*\n)```/.exec(project.read(refused.byId.LIST!.report))!;
  write('.qa/config.yaml', project.read('.qa/config.yaml') + lines);
  const allowed = await project.run('fanout', '--probe', 'quick');
  expect([allowed.exitCode, allowed.verdicts]).toEqual([0, { LIST: 'pass/replayed' }]);

  // A recording is a file in the repository, which anyone may have edited.
  const recording = JSON.parse(project.read('.qa/recordings/LIST.json'));
  const clicks = ['Purge list', 'Sign out'].map((name) => ({
    step: { action: 'click', target: [{ role: 'button', name }] },
  }));
  recording.parts[0].splice(2, 0, ...clicks);
  write('.qa/recordings/LIST.json', JSON.stringify(recording));
  const replayed = await project.run('replay');
  expect(replayed.byId.LIST!.attempts[0]!.refusals.map(({ reason }) => reason)).toEqual(['write', 'logout']);
  expect([replayed.exitCode, new Set(posted()), project.shop.logoutCount]).toEqual([3, new Set(['call=list']), 0]);
});
