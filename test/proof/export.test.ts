import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import type { IncomingHttpHeaders } from 'node:http';
import path from 'node:path';
import { runInThisContext } from 'node:vm';
import { expect, test } from 'vitest';
import { finderCode } from '../../src/export/code.js';
import { checkRequestSchema } from '../../src/proof/checks/schema.js';
import { partsOf } from '../../src/proof/locators/finder-parts.js';
import { partly } from '../../src/proof/locators/locate.js';
import type { Target } from '../../src/proof/locators/target.js';
import type { Entry } from '../../src/proof/recording/entry.js';
import { readRecording } from '../../src/proof/recording/file.js';
import { prune } from '../../src/proof/recording/prune.js';
import { qa } from '../support/cli.js';
import { scratch } from '../support/scratch.js';
import { bench, serve } from './bench.js';
import { checkEveryKind, everyKind } from './every-kind.js';
import { playwright, record, ticket } from './exporting.js';

const { live, again } = bench();

test('every kind holds on a working page and fails on a broken one: live, in a replay and exported', async () => {
  const [working, broken] = [await serve(everyKind(false)), await serve(everyKind(true))];
  const agent = await live(working.url, { checkMs: 5000 });
  const results = await checkEveryKind(agent);
  expect(results.filter(({ result }) => result.outcome !== 'held' || result.vacuous)).toEqual([]);
  // `mail` needs a mail server, and goes the same way in the tests of scenarios.
  expect(new Set([...results.map(({ check }) => check.kind), 'mail'])).toEqual(
    new Set(checkRequestSchema.shape.kind.options),
  );
  const all = (outcome: string) => results.map(() => outcome);

  const root = scratch({
    '.qa/config.yaml': `baseUrl: ${working.url}\ntimeouts: { check: 5, action: 20 }\n`,
    '.qa/tickets/ALL.md': ticket(results.map(({ check }, at) => `The ${check.kind} is right, no. ${at}`)),
  });
  const file = await record(root, 'ALL', prune(agent.entries));
  const entries = (await readRecording(file))!.parts[0]!;
  expect(readFileSync(file, 'utf8')).not.toContain('127.0.0.1');

  expect((await again(working.url, entries, { checkMs: 5000 })).outcomes).toEqual(all('pass'));
  const failing = await again(broken.url, entries, { checkMs: 100 });
  expect([...failing.criteria.values()].filter(({ outcome }) => outcome !== 'fail')).toEqual([]);
  expect(failing.criteria.get(4)!.checks[0]!.found).toBe('no such text (the closest is "13 items")');
  expect(failing.criteria.get(5)!.checks[0]).toMatchObject({ expected: '"Paid"', found: '"Open"' });

  expect((await qa(['export'], { cwd: root })).stdout).toContain('Wrote 1 spec to .qa/export');
  const out = path.join(root, '.qa/export');
  const spec = readFileSync(path.join(out, 'ALL.spec.ts'), 'utf8');
  expect(spec).toContain("await qa.click((page) => page.getByRole('button', { name: 'Save', exact: true }), {");
  expect(spec).toMatch(/'Got it'.*dismisses: true/);
  expect(spec).not.toContain('127.0.0.1');
  const sources = readdirSync(out, { recursive: true, encoding: 'utf8' }).filter((name) => /\.[jt]s$/.test(name));
  const imports = sources.flatMap((name) => [
    ...readFileSync(path.join(out, name), 'utf8').matchAll(/^import .*'(.+)';$/gm),
  ]);
  expect(imports.map(([, name]) => name!).filter((name) => !/^(\.|node:|@playwright\/test$)/.test(name))).toEqual([]);
  expect(await playwright(['-c', out], {})).toMatchObject([{ errors: [], outcomes: all('pass') }]);

  writeFileSync(path.join(root, '.qa/config.yaml'), `baseUrl: ${working.url}\ntimeouts: { check: 0.1, action: 20 }\n`);
  await qa(['export'], { cwd: root });
  const env = { QA_EXPORT_DIR: out, QA_BASE_URL: broken.url };
  expect(await playwright(['--project=exported'], env)).toMatchObject([{ outcomes: all('fail') }]);
});

test('in a spec, a value stays text within a selector, and what a modal hides is not absent', async () => {
  const title = `It's "x'), li:has-text('Emma`;
  const site = await serve({
    '/': `<main id=page><h1>${title}</h1><ul onclick="event.target.append(', chosen')"><li>Emma<li>${title}</ul>
      <button onclick="modal.hidden = false; page.ariaHidden = true; document.body.style.pointerEvents = 'none'">Delete</button></main>
      <div id=modal role=dialog hidden style="position: fixed; inset: 0; background: #0008">It is on loan. <button>OK</button></div>`,
  });
  const root = scratch({
    '.qa/config.yaml': `baseUrl: ${site.url}\ntimeouts: { check: 0.5 }\n`,
    '.qa/tickets/T.md': ticket(['A book can be chosen.', 'It can be deleted.']),
  });
  await record(root, 'T', [
    { step: { action: 'goto', url: '/' } },
    { step: { action: 'read', name: 'a', target: [{ css: 'h1' }] } },
    { step: { action: 'click', target: [{ css: "li:has-text('{{a}}')" }] } },
    { check: { criterion: 1, kind: 'text', target: [{ css: 'li', nth: 1 }], expected: 'chosen' } },
    { step: { action: 'click', target: [{ role: 'button', name: 'Delete' }] }, covered: true },
    { check: { criterion: 2, kind: 'visible', not: true, target: [{ css: 'main' }, { role: 'heading' }] } },
  ]);
  await qa(['export'], { cwd: root });
  expect(await playwright(['-c', path.join(root, '.qa/export')], {})).toMatchObject([
    { outcomes: ['pass', 'blocked'], errors: [expect.stringContaining('keeps it from view')] },
  ]);
});

test('a spec goes by whole words, and passes no check that is in doubt unless its recording knew of that', async () => {
  const site = await serve({
    '/': `<h1>Loans</h1><a href=/remove>Delete</a><button>Unfollow</button>
      <table><tr><td>Joanna<td><button onclick="this.remove()">Return</button></table>`,
  });
  const root = scratch({
    '.qa/config.yaml': `baseUrl: ${site.url}\ntimeouts: { check: 0.3, action: 1 }\n`,
    '.qa/tickets/T.md': ticket(['Nothing deletes.', 'No button does.', 'One can follow.', 'Ann can return a book.']),
  });
  const noDelete = { kind: 'visible', not: true, target: [{ role: 'button', name: 'Delete' }] };
  await record(root, 'T', [
    { step: { action: 'goto', url: '/' } },
    { check: { criterion: 1, ...noDelete } },
    { check: { criterion: 2, ...noDelete, doubted: true } },
    { check: { criterion: 3, kind: 'visible', target: [{ role: 'button', name: 'Follow', partial: true }] } },
    { step: { action: 'click', target: [{ css: 'tr', containing: 'Ann', partial: true }, { role: 'button' }] } },
    { check: { criterion: 4, kind: 'count', target: [{ css: 'td button' }], expected: '0' } },
  ]);
  await qa(['export'], { cwd: root });
  expect(await playwright(['-c', path.join(root, '.qa/export')], {})).toMatchObject([
    {
      outcomes: ['blocked', 'pass', 'fail', 'blocked'],
      errors: ['the page has a', 'Unfollow', 'only as a piece of'].map((words) => expect.stringContaining(words)),
    },
  ]);
});

test.each([
  [
    [
      { role: 'row', containing: 'Item 1', partial: true, nth: 2 },
      { role: 'button', name: 'Remove' },
    ],
  ],
  [
    [
      { css: 'iframe', frame: true },
      { label: 'Name', partial: true },
    ],
  ],
  [[{ testId: 'cart' }, { placeholder: 'Search' }, { text: '3 items', partial: true }]],
] as Target[][])('the code of %j gives its parts back', (target) => {
  expect(partsOf(runInThisContext(`(partly) => ${finderCode(target).text}`)(partly))).toEqual(target);
});

test.each([
  (page) => page.getByRole('button', { name: /delete/ }),
  (page) => page.getByRole('button', { pressed: true }),
  (page) => page.locator('li').filter({ hasText: 'Dune' }),
  (page) => page.locator('li').last(),
])('the code %s, which a person wrote, has no parts', (finder) => expect(partsOf(finder)).toBeUndefined());

test('a spec signs in, sends secrets to the app alone, runs its hooks and keeps text as text', async () => {
  const abroad: IncomingHttpHeaders[] = [];
  const foreign = await serve({ '*': (request) => (abroad.push(request.headers), 'picture') });
  const odd = `it's "\${process.exit(9)}" \\ \`*/ {{unique}}`;
  const app = await serve({
    '/away': (_request, response) => void response.writeHead(302, { location: foreign.url }).end(),
    '*': ({ headers, url }, response) => {
      if (headers.authorization !== `Basic ${btoa('staging:basic-s3cret')}` || headers['x-pass'] !== 'header-s3cret') {
        return void response.writeHead(401, { 'www-authenticate': 'Basic' }).end();
      }
      return `<h1>${headers.cookie === 'sid=cookie-s3cret' ? 'Signed in' : 'Log in'}</h1><p>${url}</p><button>${odd}</button>
        <img src="/away"><script>document.write([sessionStorage.token, navigator.language, innerWidth].join(' '))</script>`;
    },
  });
  const cookie = { name: 'sid', value: 'cookie-s3cret', domain: '127.0.0.1', path: '/', expires: -1, sameSite: 'Lax' };
  const state = { cookies: [cookie], origins: [], sessionStorage: { [app.url]: { token: 'seeded' } } };
  const root = scratch({
    'package.json': '{ "type": "commonjs" }',
    'seed.js': `console.log('seeding'); console.log(JSON.stringify({ orderId: 7, state: process.env.QA_STORAGE_STATE }))`,
    '.qa/auth/admin.storageState.json': JSON.stringify(state),
    '.qa/config.yaml': `baseUrl: ${app.url}
timeouts: { action: 20 }
basicAuth: { username: staging, password: op://QA/Staging/password }
headers: { X-Pass: env:STAGING_PASS }
roles:
  admin: { username: a, password: env:PASSWORD, login: { url: /login }, signedIn: { url: /account, text: Signed in } }`,
    '.qa/tickets/A.md': ticket(
      ['It works'],
      'changes: [An order]\nsetup: node seed.js\nteardown: echo "$QA_BASE_URL" > torn-down',
    ),
    '.qa/tickets/B.md': ticket(['On a phone'], 'browser: { viewport: { width: 400, height: 700 }, locale: de-DE }'),
    '.qa/tickets/CHANGES.md': ticket(['It changes'], 'changes: [An order]'),
    '.qa/tickets/EDITED.md': ticket(['Before']),
    '.qa/tickets/REFUSED.md': ticket(['Read-only']),
    '.qa/tickets/NEW.md': ticket(['New']),
  });
  const text = (expected: string): Entry => ({ check: { criterion: 1, kind: 'text', expected } });
  const home: Entry = { step: { action: 'goto', url: '/' } };
  const name = odd.replace('{{', '{{!');
  const steps: Entry[] = [
    { step: { action: 'goto', url: '/orders/{{orderId}}' } },
    { step: { action: 'click', target: [{ role: 'button', name }] } },
  ];
  await record(
    root,
    'A',
    [...steps, text('Signed in'), text('/orders/7'), text('seeded'), text(name)],
    `${odd}\n\u2028`,
  );
  await record(root, 'B', [home, text('de-DE 400')]);
  for (const id of ['CHANGES', 'EDITED']) await record(root, id, [home, text('x')]);
  await record(root, 'REFUSED', [{ ...home, refused: true }, text('x')]);
  writeFileSync(path.join(root, '.qa/tickets/EDITED.md'), ticket(['After']));

  const exported = JSON.parse((await qa(['export', '--out', 'e2e', '--json'], { cwd: root })).stdout);
  expect(exported.variables).toEqual(['QA_BASIC_AUTH_PASSWORD', 'STAGING_PASS']);
  expect(Object.fromEntries(exported.skipped.map(({ ticket: id, reason }) => [id, reason]))).toEqual({
    CHANGES: expect.stringContaining('no `setup`'),
    EDITED: expect.stringContaining('edited'),
    NEW: expect.stringContaining('no recording'),
    REFUSED: expect.stringContaining('guard refused'),
  });
  const env = { QA_BASIC_AUTH_PASSWORD: 'basic-s3cret', STAGING_PASS: 'header-s3cret' };
  expect(await playwright(['-c', path.join(root, 'e2e')], env)).toEqual([
    { title: `A: ${odd}\n\u2028`, errors: [], outcomes: ['pass'] },
    { title: 'B: A ticket', errors: [], outcomes: ['pass'] },
  ]);
  expect(readFileSync(path.join(root, 'torn-down'), 'utf8').trim()).toBe(app.url);
  expect(abroad.length).toBeGreaterThan(0);
  expect(abroad.filter((headers) => headers.authorization ?? headers['x-pass'])).toEqual([]);

  // A spec that a person took over stays, and one that is out of date goes.
  writeFileSync(path.join(root, 'e2e/A.spec.ts'), '// mine');
  writeFileSync(path.join(root, '.qa/tickets/B.md'), ticket(['Edited']));
  const second = await qa(['export', '--out', 'e2e'], { cwd: root });
  expect([second.exitCode, second.stderr]).toEqual([1, expect.stringContaining('e2e/A.spec.ts is your own')]);
  expect(readFileSync(path.join(root, 'e2e/A.spec.ts'), 'utf8')).toBe('// mine');
  expect(existsSync(path.join(root, 'e2e/B.spec.ts'))).toBe(false);
});

test('a spec waits where nothing may change, and finds no control absent that shows on hover', async () => {
  const site = await serve({
    '/': `<style>li button { display: none } li:hover button { display: inline }</style>
      <h1>Books</h1><ul id=list><li>Dune <button>Delete</button><li>Emma</ul>
      <button onclick="setTimeout(() => list.lastChild.remove(), 1000)">Cancel</button>`,
  });
  const root = scratch({
    '.qa/config.yaml': `baseUrl: ${site.url}\ntimeouts: { check: 2 }\n`,
    '.qa/tickets/T.md': ticket(['A viewer cannot delete.', 'Cancel keeps the books.']),
  });
  await record(root, 'T', [
    { step: { action: 'goto', url: '/' } },
    { check: { criterion: 1, kind: 'visible', not: true, target: [{ role: 'button', name: 'Delete' }] } },
    { case: { criterion: 2, title: 'Cancel', unchanged: true } },
    { step: { action: 'click', target: [{ role: 'button', name: 'Cancel' }] } },
    { check: { criterion: 2, kind: 'count', target: [{ css: 'li' }], expected: '2' } },
  ]);
  await qa(['export'], { cwd: root });
  expect(await playwright(['-c', path.join(root, '.qa/export')], {})).toMatchObject([
    { outcomes: ['blocked', 'fail'] },
  ]);
});
