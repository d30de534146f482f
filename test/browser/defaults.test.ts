import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import path from 'node:path';
import { unzipSync } from 'fflate';
import { expect, onTestFinished, test, vi } from 'vitest';
import { SharedBrowser } from '../../src/browser/chromium/shared-browser.js';
import { Sockets } from '../../src/browser/guard/sockets.js';
import { Redactor } from '../../src/redact/redactor.js';
import { useGateway } from '../gateway/setup.js';
import { PATIENCE, planFor, serve, useBrowser } from '../support/browser.js';
import { scratch } from '../support/scratch.js';

const { open, redactor } = useBrowser();
const gateway = useGateway();

test('a refresh needs evidence, every other request that is sent is logged, and a form needs changes', async () => {
  const app = await serve({
    '/': `<script>const post = (path, body) => fetch(path, { method: 'POST', body }).catch(() => {});
      post('/auth/refresh'); post('/graphql', '{"query":"{ a }"}'); post('/find');</script>
      <button onclick="post('/api/renew')">Renew</button><form method=post action=/plain><button>Plain</button></form>
      <form onsubmit="event.preventDefault(); post('/scripted')"><button>Scripted</button></form>`,
  });
  const { guarded, page, logged } = await open(app.url, {
    policy: { allow: [{ path: '/find' }] },
    state: { cookies: [{ name: 'refresh_token', value: 'r-4711-abc', url: app.url }], origins: [] },
  });
  await page.goto('/');
  await expect.poll(() => app.writes().sort(), PATIENCE).toEqual(['POST /auth/refresh', 'POST /find', 'POST /graphql']);
  for (const [index, name] of ['Renew', 'Plain', 'Scripted'].entries()) {
    await guarded.act(() => page.getByText(name).click());
    await expect.poll(() => logged('refusal').length, PATIENCE).toBe(index + 1);
  }
  await expect
    .poll(() => logged('refusal').map(({ needs }) => needs), PATIENCE)
    .toEqual([undefined, 'changes', 'changes']);
  expect(
    logged('allowed')
      .map(({ reason }) => reason)
      .sort((a, b) => a.localeCompare(b)),
  ).toEqual(['GraphQL query', 'guard.allow']);
  expect([logged('refresh').length, app.writes().length]).toEqual([1, 3]);
});

test('a frame is judged by when it was sent, and a join by what the page did unasked', () => {
  const judged: string[] = [];
  const sockets = new Sockets(planFor('http://app.test'), (_sent, _tab, after) => judged.push(after) > 0);
  const ask = (body: string, at: number) => sockets.answer(JSON.stringify({ url: 'ws://app.test/', body, at }), 'tab');
  let moved = false;
  sockets.actionIn('tab', 1000, () => moved);
  ask('{"type":"join","room":1}', 999);
  ask('save', 1000);
  ask('{"type":"join","room":2}', 1001);
  moved = true;
  ask('{"type":"leave","room":1}', 1002);
  ask('{"type":"join","club":3}', 1003);
  expect(judged).toEqual(['load', 'action', 'action', 'load', 'action']);
});

test('a CVV or a PIN takes input, unless it is that of a login', async () => {
  const { call } = await gateway.sit({
    '/': `<input id=a type=password name=cardCvv><label>PIN <input id=b type=password></label>
      <input id=c type=password aria-label=PIN autocomplete=current-password>
      <p id=typed></p><script>oninput = () => (typed.innerText = a.value.length + ' and ' + b.value.length)</script>`,
  });
  await call('browser_type', { target: '#a', text: '123' });
  await call('browser_type', { target: '#b', text: '471' });
  expect(await call('browser_press_key', { key: '1' })).toContain('3 and 4');
  expect(await call('browser_type', { target: '#c', text: '1' })).toContain('Refused');
});

test('new tabs and frames raise no error of ours, and a PDF is downloaded', async () => {
  const { call, check, first } = await gateway.sit({
    '/': `<a href=/other target=_blank>Other</a><a href=/a.pdf>Invoice</a><iframe src=/other></iframe>
      <button onclick="window.open('/other')">Popup</button>`,
    '/other': '<h1>Other</h1>',
    '/a.pdf': (_, response) => response.setHeader('content-type', 'application/pdf').end('%PDF-1.4\n%%EOF'),
  });
  const replies = [first, await call('browser_click', { target: 'text=Invoice' })];
  expect(await check('download', { name: 'a.pdf' })).toMatch(/Check 1 held/i);
  for (const target of ['a[target]', 'button']) {
    await call('browser_tabs', { action: 'select', index: 0 });
    replies.push(await call('browser_click', { target }), await call('browser_snapshot'));
  }
  expect(replies.join('\n')).toContain('/other');
  expect(replies.join('\n')).not.toMatch(/Console error|Refused/);
});

const SHOWN = `<p style="text-transform: uppercase">Was quokka-Zebra-77</p><p>Is quokka-<mark>Zeb</mark>ra-77 now</p>
  <h2>Hit <mark>quokka</mark>-Zebra-77</h2><p><a href=/>quokka-Z</a><b>ebra-77</b></p><button>Go</button>`;
const PIECES = /quokka|zeb|ra-77/i;

test('a password in capitals or under a highlight reaches neither the agent nor the trace', async () => {
  for (const each of [redactor, gateway.redactor]) each.add('quokka-Zebra-77');
  const { call, check, first } = await gateway.sit({ '/': SHOWN });
  const replies = [
    first,
    await call('qa_inspect', { target: 'p' }),
    await check('text', { target: 'p >> nth=0', expected: 'Was absent' }),
    await check('text', { expected: 'Is absent now' }),
  ];
  for (const reply of replies) expect(reply).toContain('[redacted]');
  expect(replies.join('\n')).not.toMatch(PIECES);

  const { guarded, page } = await open((await serve({ '/': SHOWN })).url, { trace: true });
  await page.goto('/');
  await page.locator('p').first().innerText();
  await page.getByText('Go').click();
  const file = path.join(scratch(), 'trace.zip');
  await guarded.close(file);
  const kept = Object.values(unzipSync(readFileSync(file)))
    .map((bytes) => Buffer.from(bytes).toString())
    .join();
  expect(kept).toContain('"MARK"');
  expect(kept).not.toMatch(/quokka|"Zeb"|>Zeb<|ra-77/i);
});

test('a flood of errors is thinned in the page and its workers, and a new error is still heard', async () => {
  const flood = `for (let n = 0; n < 20000; n++) { console.error('Lost', n); console.log({ n }); }
    for (let n = 0; n < 2000; n++) { reportError(new Error('Thrown ' + n)); Promise.reject(new Error('Rejected ' + n)); }`;
  const app = await serve({
    '/': `<script>${flood} new Worker('/w.js').onmessage = () => console.error('Something new')</script>`,
    '/w.js': `${flood} setTimeout(() => postMessage(1))`,
  });
  const { guarded, page, logged } = await open(app.url);
  let heard = 0;
  guarded.context.on('console', () => heard++).on('weberror', () => heard++);
  await page.goto('/');
  const texts = () => logged('consoleError').map(({ text }) => text);
  await expect.poll(texts, PATIENCE).toEqual(expect.arrayContaining(['Lost 0', 'Error: Thrown 0', 'Something new']));
  expect(heard).toBeLessThan(1500);
});

test('a proxy gets the password that the environment names for it', async () => {
  const expected = `Basic ${btoa('kim:p@ss-word-1')}`;
  const proxy = createServer(({ headers, url }, response) => {
    if (headers['proxy-authorization'] === expected) response.end(`Relayed ${url}`);
    else response.writeHead(407, { 'proxy-authenticate': 'Basic realm="office"' }).end();
  });
  await new Promise<void>((resolve) => proxy.listen(0, '127.0.0.1', resolve));
  for (const name of Object.keys(process.env)) if (/_proxy$/i.test(name)) vi.stubEnv(name, undefined);
  vi.stubEnv('http_proxy', `http://kim:p%40ss-word-1@127.0.0.1:${proxy.address().port}`);
  const secrets = new Redactor();
  const browser = new SharedBrowser({ redactor: secrets });
  onTestFinished(async () => {
    vi.unstubAllEnvs();
    await browser.close();
    proxy.close().closeAllConnections();
  });
  // The browser passes a proxy by for loopback. This name is never looked up: the proxy answers for it.
  const page = await (await browser.open(planFor('http://shop.test'))).context.newPage();
  await page.goto('/orders');
  expect(await page.innerText('body')).toBe('Relayed http://shop.test/orders');
  expect(secrets.redact('p@ss-word-1')).toBe('[redacted]');
});
