import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { classifyRequest } from '../../src/browser/guard/classify.js';
import { READ_ONLY } from '../support/browser.js';

const APP = 'https://app.shop.example';

/** Decides a request written as `METHOD url body`. */
function decision(line, policy = {}, { after, seenAtLogin = [], ...sent } = {}) {
  const [, method, url, body] = /^(\S+) (\S+) ?(.*)$/s.exec(line);
  return classifyRequest(
    { method, url: new URL(url, APP).href, body, headers: {}, kind: 'other', ...sent },
    {
      origins: [APP],
      policy: { ...READ_ONLY, ...policy },
      isPassword: (value) => value === 'tiger lily 7',
      after,
      evidence: {
        seenAtLogin,
        isSecret: (value) => /^(rt|csrf)-1$/.test(value),
        isRefreshToken: (value) => value === 'rt-1',
      },
    },
  );
}

function outcome(...args) {
  const { type, reason, harmless } = decision(...args);
  return type !== 'refusal' ? type : harmless ? 'dropped' : `no ${reason}`;
}

/** The lines that do not end as expected, with how they end. */
const exceptions = (expected, lines, ...args) =>
  lines.map((line) => `${outcome(line, ...args)}: ${line}`).filter((result) => !result.startsWith(`${expected}:`));
const graphql = (query, more) => `POST /graphql ${JSON.stringify({ query, ...more })}`;
const gets = (paths) => paths.split(/\s+/).map((path) => `GET ${path}`);

const LOGOUTS = [
  ...gets(`/logout /logout/ /LogOut /log%6Fut /user/logout?next=/ /users/sign_out /Account/LogOff /sign-out /logout.php
    /logout;jsessionid=1 /logout/4f2a /api/auth/signout /j_spring_security_logout /doku.php?id=start&do=logout /?logout
    /wp-login.php?action=logout /index.php?route=account/logout /index.php?title=Special:UserLogout /oidc/end_session
    /wiki/Special:UserLogout /index.php?task=user.logout /auth/logout-all /session/destroy https://id.other.example/v2/logout`),
  'POST /auth/revoke token=1',
  'POST /oauth2/revoke refresh_token=1',
  'POST /ajax.php do=logout',
  'POST /rpc {"method":"user.logout"}',
  'POST /session _method=delete',
  'DELETE /api/v1/session',
  'DELETE /api/sessions/current',
  'DELETE /session/alice',
  graphql('mutation { bye: signOut { ok } }'),
  graphql('mutation Leave { revokeToken(token: "x") }'),
  'WS /live {"msg":"method","method":"logout"}',
  'WS /live 42["logout"]',
];

test('a logout is refused whatever is allowed, unless the ticket tests it', () => {
  expect(exceptions('no logout', LOGOUTS, { writes: 'any', allow: [{ method: '*', path: '*' }] })).toEqual([]);
  expect(
    exceptions(
      'read',
      LOGOUTS.filter((line) => !line.includes('other.example')),
      { testsLogin: true },
    ),
  ).toEqual([]);
  expect(outcome('GET /clock-off', { logout: [{ path: '/clock-*' }] })).toBe('no logout');
});

test('reads pass, though they mention a logout or are sent by POST', () => {
  const reads = [
    ...gets(`/assets/logout.svg /js/logout.js /docs/logout-guide /docs/logout /search?q=logout /search/logout /login
      /login?next=/logout /blog/how-to-log-out /catalog/outlet /logged-out /orders?logout=false /api/session /search?query=mutation`),
    'OPTIONS /api/orders',
    graphql('{ orders { id } }'),
    graphql('# mutation {\nquery Q($a: In = {b: "mutation { x }"}) { search(text: "logout") { mutation } }'),
    graphql('query A { a } mutation B { b }', { operationName: 'A' }),
    'POST /graphql [{"query":"{ a }"},{"query":"query { b }","variables":{"action":"logout"}}]',
    'POST /socket.io/?EIO=4&transport=polling 40',
  ];
  expect(exceptions('read', reads)).toEqual([]);
});

test('writes are refused or logged, however they are dressed', () => {
  const writes = [
    'GET /orders/1?_method=DELETE',
    'GET /graphql?query=mutation{archive}',
    'POST /orders _method=GET',
    'POST /orders/refresh',
    'POST /api/tokens/5/refresh',
    'POST /api/keys/5/revoke',
    'POST /integrations {"name":"crm","refresh_token":"abc"}',
    'POST /api/users {"email":"a@b.example","password":"made-up"}',
    'POST /account/delete password=made-up',
    'POST /notes {"text":"logout"}',
    'POST /searches {"name":"mine","query":"{ a }"}',
    'POST /sql {"query":"DELETE FROM orders"}',
    'POST /socket.io/?EIO=4 42["rename"]',
    'DELETE /api/sessions/12',
    graphql('fragment F on A { a } mutation { archive }'),
    graphql('query A { a } mutation B { b }', { operationName: 'B' }),
    graphql('mutation { refreshToken { token } archive }'),
    graphql('mutation { refreshToken: archive }'),
    'POST /graphql [{"query":"{ a }"},{"query":"mutation { b }"}]',
    'POST /graphql [{"query":"{ a }"},{"id":"persisted"}]',
  ];
  expect(exceptions('no write', writes)).toEqual([]);
  expect(exceptions('no write', writes, { testsLogin: true })).toEqual([]);
  expect(exceptions('write', writes, { writes: 'any' })).toEqual([]);
  expect(decision('POST /a', { writes: 'any' }, { headers: { 'x-http-method-override': 'delete' } }).method).toBe(
    'DELETE',
  );
});

test('a refresh is a read on evidence, and a login needs a ticket that tests it', () => {
  const refreshes = [
    'POST /api/v1/token/refresh/ {"refresh":"rt-1"}',
    'POST /auth/token {"refreshToken":"rt-1"}',
    'POST /api/renew {"token":"rt-1"}',
    'POST https://id.other.example/oauth/token grant_type=refresh_token&refresh_token=rt-1',
  ];
  expect(exceptions('refresh', refreshes)).toEqual([]);
  const byCookie = ['POST /auth/refresh', 'POST /api/refresh-token {}', graphql('mutation { refreshToken { token } }')];
  const headers = { cookie: 'theme=dark; shop_refresh=rt-1' };
  expect(exceptions('refresh', byCookie, {}, { headers })).toEqual([]);
  const loans = [
    'POST /api/renew',
    'POST /api/renew {"loan":7,"csrf":"csrf-1"}',
    'POST /api/sessions/renew {"id":7}',
    'POST /connect grant_type=authorization_code&code=a',
    'POST /integrations {"refresh_token":"rt-1"}',
  ];
  expect(exceptions('no write', loans, {}, { headers })).toEqual([]);
  expect(exceptions('no write', byCookie, {}, { headers: { cookie: 'sid=1' } })).toEqual([]);
  const seenAtLogin = [`POST ${APP}/api/renew `];
  expect(loans.slice(0, 2).map((line) => outcome(line, {}, { seenAtLogin }))).toEqual(['refresh', 'no write']);

  const logins = [
    'POST /user/login user_name=a',
    'POST /users/sign_in user[password]=b',
    'POST /doku.php do=login&u=a&p=b',
    'POST /auth/token grant_type=password&username=a&password=b',
    'POST /api/session {"email":"a","password":"b"}',
    'GET /enter?user=a&password=b',
    graphql('mutation { login(name: "a") { token } }'),
  ];
  const carriers = [
    'POST /till word=tiger+lily+7',
    'PUT /me {"a":{"b":"tiger lily 7"}}',
    graphql('mutation { open(with: "tiger lily 7") }'),
  ];
  expect(exceptions('no login', [...logins, ...carriers], { writes: 'any' })).toEqual([]);
  expect(exceptions('read', logins, { testsLogin: true })).toEqual([]);
  expect(exceptions('no write', carriers, { testsLogin: true })).toEqual([]);

  const provider = (testsLogin) =>
    outcome(
      'GET https://id.other.example/',
      { testsLogin, loginOrigins: ['https://id.other.example'] },
      { kind: 'page' },
    );
  expect([provider(false), provider(true)]).toEqual(['no navigation', 'read']);
});

test("a third party's write is harmless only at a known collector", () => {
  const posts = (urls) => urls.map((url) => `POST https://${url}`);
  const analytics = ['o1.ingest.sentry.io/api/2/store/', 'api.segment.io/v1/t', 'app.shop.example:81/collect'];
  const backends = [
    'api.shop.example/orders',
    'app.shop.example:81/find',
    'db.other.example/rest/v1/rpc/find',
    'tracking.shop.example/api/shipments',
    'x1.other.example/prod/orders',
    'other.example/v1/track',
    'analytics.other.example/report',
    'eu.i.posthog.com/flags/',
    'notsentry.io/a',
  ];
  expect(exceptions('dropped', posts(analytics), { writes: 'any' })).toEqual([]);
  expect(exceptions('no write', posts(backends), { writes: 'any' })).toEqual([]);
  expect(outcome('POST /api/analytics')).toBe('no write');
});

test('after an action, only upkeep and subscriptions pass a socket', () => {
  const frames = (bodies) => bodies.map((body) => `WS /live?EIO=4 ${body}`);
  const chatter = [
    'ping',
    '3',
    '{"type":"auth","token":"a"}',
    '{"type":"ping","ts":1}',
    '{"subscribe":"status/#"}',
    '{"command":"subscribe","identifier":"a"}',
  ];
  const changes = [
    'hello',
    '{"type":"stop"}',
    '{"id":"5","type":"complete"}',
    '{"action":"subscribe","plan":"pro"}',
    '42["rename"]',
    '{"action":"subscribe","channel":"cooking"}',
    '{"type":"ping","user":7}',
    '{"type":"join","room":4}',
  ];
  expect(exceptions('read', frames(chatter), {}, { after: 'action' })).toEqual([]);
  expect(exceptions('no write', frames(changes), { allow: [{ path: '/*' }] }, { after: 'action' })).toEqual([]);
  expect(exceptions('read', frames(changes), {}, { after: 'load' })).toEqual([]);
  expect(outcome('WS /live {"type":"subscribe","payload":{"query":"mutation { a }"}}', {}, { after: 'load' })).toBe(
    'no write',
  );
});

test('rules match method, path, query and body', () => {
  const policy = {
    allow: [
      { method: 'post', path: '/ajax.php', body: 'call=*search' },
      { path: '/api/*/find?mode=read' },
      { path: '/graphql' },
    ],
    drop: [{ path: '/seen' }],
    writes: [{ method: 'PATCH', path: '/orders/*' }],
  };
  const table = {
    'POST /ajax.php q=a&call=qsearch': 'read',
    'POST /ajax.php {"call":"search"}': 'read',
    'POST /ajax.php call=lock': 'no write',
    'POST /ajax.php call=qsearch&_method=DELETE': 'no write',
    'POST /api/orders/find/?x=1&mode=read': 'read',
    'POST /api/orders/find?mode=write': 'no write',
    'POST https://api.shop.example/api/orders/find?mode=read': 'no write',
    [graphql('mutation { archive }')]: 'no write',
    'GET /seen': 'dropped',
    'PATCH /orders/7': 'write',
    'DELETE /orders/7': 'no write',
  };
  expect(Object.fromEntries(Object.keys(table).map((line) => [line, outcome(line, policy)]))).toEqual(table);
});

const livewire = (...methods) =>
  `POST /livewire/update ${JSON.stringify({ components: [{ snapshot: '{}', updates: {}, calls: methods.map((method) => ({ method, params: [] })) }] })}`;
const rpc = (...methods) => `POST /rpc ${JSON.stringify(methods.map((method) => ({ jsonrpc: '2.0', method })))}`;
const action = (id) => ['POST / [7]', { headers: { 'next-action': id } }];

test.each([
  ['{ method: POST, path: /, header: next-action=40aa11 }', action('40aa11'), action('40bb22')],
  ['{ method: POST, path: /rpc, body: method=list }', [rpc('list')], [rpc('list', 'purge')], [rpc('listAndPurge')]],
  ['{ method: POST, path: /livewire/update, body: find }', [livewire('find')], [livewire('find', 'purge')]],
  [
    '{ method: POST, path: /api/trpc/a.list }',
    ['POST /api/trpc/a.list,a.list?batch=1'],
    ['POST /api/trpc/a.list,a.purge?batch=1'],
  ],
  [
    '{ method: PUT, path: /index.php?rest_route=/wp/v2/a }',
    ['PUT /index.php?rest_route=%2Fwp%2Fv2%2Fa'],
    ['PUT /index.php?rest_route=/wp/v2/b'],
  ],
  [
    '{ method: POST, path: /wp-admin/admin-ajax.php, body: action=find }',
    ['POST /wp-admin/admin-ajax.php action=find'],
    ['POST /wp-admin/admin-ajax.php action=purge&q=action=find'],
    ['POST /wp-admin/admin-ajax.php?action=purge action=find'],
  ],
  ['{ method: POST, path: /orders?/find }', ['POST /orders?/find'], ['POST /orders?/purge']],
  [
    '{ method: POST, path: /graphql, body: find }',
    [graphql('mutation { find }')],
    [graphql('mutation { find purge }')],
  ],
  [
    '{ method: POST, path: /graphql, body: Find }',
    ['POST /graphql {"operationName":"Find","variables":{}}'],
    ['POST /graphql {"operationName":"Purge","variables":{"q":"Find"}}'],
  ],
])('where one address serves many operations, only a rule that names one covers it: %s', (rule, read, ...others) => {
  const under = (list, rules) => [read, ...others].map(([line, sent]) => outcome(line, { [list]: rules }, sent));
  const refused = others.map(() => 'no write');
  expect(decision(read[0], {}, read[1]).rule).toBe(rule);
  expect(under('allow', [parse(rule)])).toEqual(['read', ...refused]);
  expect(under('writes', [parse(rule)])).toEqual(['write', ...refused]);
  const vague = [{ path: '*' }, { path: '*?rest_route=*', body: '*' }, { path: '/', header: 'next-action=*' }];
  expect([...under('allow', vague), ...under('writes', vague)]).toEqual(Array(2 + others.length * 2).fill('no write'));
});

test('a batch passes once each of its operations has a rule, and the next missing one is offered', () => {
  const allow = [{ path: '/rpc', body: 'method=list' }];
  allow.push(parse(decision(rpc('list', 'count'), { allow }).rule));
  expect(outcome(rpc('list', 'count'), { allow })).toBe('read');
  expect(outcome('POST /find {"type":"book","where":[{"op":"eq"}]}', { allow: [{ path: '/find' }] })).toBe('read');
});

test('signing a record off or in is an ordinary write, and a rule that spells a name out lifts the guess', () => {
  const records = ['POST /timesheets/12/sign-off', 'POST /visitors/7/sign-in', 'POST /api/visitors/7/sign_out'];
  expect(exceptions('write', records, { writes: 'any' })).toEqual([]);
  const lookalikes = [...records, 'POST /payments/callback', 'POST /admins {"email":"a","password":"b"}'];
  expect(exceptions('no write', lookalikes, { testsLogin: true })).toEqual([]);
  expect(exceptions('no logout', ['POST /users/7/sign-out', 'GET /shops/7/signout', 'POST /shops/7/logout'])).toEqual(
    [],
  );

  const named = ['POST /reception/sign-in', 'POST /week/sign-off', 'POST /ajax.php do=sign_off'];
  const writes = named.map((line) => parse(decision(line).rule));
  expect(named.map((line) => outcome(line, { writes: [{ path: '/*' }] }))).toEqual([
    'no login',
    'no logout',
    'no logout',
  ]);
  expect(exceptions('write', named, { writes })).toEqual([]);
  expect(outcome('POST /reception/sign-in password=b', { writes })).toBe('no login');
  expect(outcome('POST /week/sign-off', { writes, logout: [{ path: '/week/*' }] })).toBe('no logout');
});

test("a refusal's rule is one line that allows or drops that request, and not its neighbour", () => {
  const { rule } = decision('POST /ajax.php call=list&q=a');
  expect(rule).toBe('{ method: POST, path: /ajax.php, body: call=list }');
  expect(outcome('POST /ajax.php call=purge', { allow: [parse(rule)] })).toBe('no write');

  const bodies = fc.oneof(
    fc.json(),
    fc.string(),
    fc.constantFrom('{"type":"a:b"}', '42["go"]', '{"query":"mutation { a }"}'),
  );
  const requests = fc.tuple(
    fc.constantFrom('POST', 'DELETE', 'WS'),
    fc.constantFrom(APP, 'https://api.shop.example:81'),
    fc.webPath(),
    fc.constantFrom('', '?do=x', '?a=1'),
    bodies,
  );
  const property = fc.property(requests, ([method, origin, path, query, body]) => {
    const line = `${method} ${origin}${path}${query} ${body}`;
    const refusal = decision(line);
    fc.pre(refusal.reason === 'write');
    expect(refusal.rule).not.toContain('\n');
    const rules = [parse(refusal.rule)];
    expect([outcome(line, { allow: rules }), outcome(line, { drop: rules })]).toEqual(['read', 'dropped']);
  });
  fc.assert(property, { seed: 3, numRuns: 500 });
});

test('a GET that reads as a deletion is a write, and a rule can say that it only asks', () => {
  const deleting = gets(`/orders/7/delete /orders/delete/7 /delete_item.php?id=7 /index.php?action=remove&id=7
    /?route=cart/remove /list?delete=7 /api/deleteUser?id=7 /news/unsubscribe`);
  const reading = gets(`/icons/delete.svg /docs/api/delete /blog/delete-your-account /orders?status=deleted /?q=delete
    /orders/7/confirm_delete /orders/deleted /list?delete=0 https://cdn.other.example/delete`);
  expect(exceptions('no write', deleting)).toEqual([]);
  expect(exceptions('write', deleting, { writes: 'any' })).toEqual([]);
  expect(exceptions('read', reading)).toEqual([]);
  for (const line of deleting) expect(outcome(line, { allow: [parse(decision(line).rule)] }), line).toBe('read');
  expect(outcome(deleting[0], { writes: [{ method: 'POST', path: '/orders/*/delete' }] })).toBe('write');
  expect(outcome(deleting[0], { writes: [{ method: 'POST', path: '/orders' }] })).toBe('no write');
});
