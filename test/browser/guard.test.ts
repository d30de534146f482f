import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { PATIENCE, redirect, serve, useBrowser } from '../support/browser.js';

const { open, redactor } = useBrowser();
const paths = (entries) => entries.map(({ url }) => new URL(url).pathname).sort();

const WRITERS = {
  '/': `<body><script>
    const post = (path) => fetch(path, { method: 'POST', body: 'x' });
    post('/fetch');
    navigator.sendBeacon('/beacon', 'x');
    new Image().src = '/override?_method=DELETE';
    new Worker('/dedicated.js');
    new SharedWorker('/shared.js');
    navigator.serviceWorker.register('/service.js');
    new Worker(URL.createObjectURL(new Blob(['fetch("' + origin + '/blob", { method: "PUT" })'])));
    open('/popup');
    const blank = document.body.appendChild(document.createElement('iframe'));
    const request = new blank.contentWindow.XMLHttpRequest();
    request.open('POST', origin + '/sync', false);
    try { request.send(); } catch {}
    const remote = document.body.appendChild(document.createElement('iframe'));
    remote.src = 'http://localhost:' + location.port + '/remote';
  </script><iframe src="/frame"></iframe>`,
  '/dedicated.js': `fetch('/dedicated', { method: 'POST' })`,
  '/shared.js': `fetch('/shared', { method: 'POST' })`,
  '/service.js': `fetch('/service', { method: 'POST' })`,
  '/popup': `<script>fetch('/from-popup', { method: 'DELETE' })</script>`,
  '/frame': `<form method="post" action="/from-frame"></form><script>document.forms[0].submit()</script>`,
  '/remote': `<iframe srcdoc="<script>fetch('/from-remote', { method: 'POST' })</script>"></iframe>`,
};
const WRITTEN =
  '/beacon /blob /dedicated /fetch /from-frame /from-popup /from-remote /override /service /shared /sync'.split(' ');

test('no write leaves a read-only context by any road, while its neighbour writes by all of them', async () => {
  const [guardedApp, openApp] = [await serve(WRITERS), await serve(WRITERS)];
  const site = (app) => ({ origins: [app.url, `http://localhost:${app.port}`] });
  const [reader, writer] = await Promise.all([
    open(guardedApp.url, { site: site(guardedApp) }),
    open(openApp.url, { site: site(openApp), policy: { writes: 'any' } }),
  ]);
  let announced = 0;
  writer.guarded.onWrite(() => announced++);
  await Promise.all([reader.page.goto('/'), writer.page.goto('/')]);

  await expect.poll(() => paths(reader.logged('refusal')), PATIENCE).toEqual(WRITTEN);
  await expect.poll(() => openApp.writes().length, PATIENCE).toBe(WRITTEN.length - 1);
  expect(paths(writer.logged('write'))).toEqual(WRITTEN);
  expect(announced).toBe(WRITTEN.length);
  expect(guardedApp.writes()).toEqual([]);
  expect(guardedApp.lines().join()).not.toContain('override');
  expect(paths(reader.logged('refusal').filter(({ harmless }) => harmless))).toEqual(['/beacon']);
  expect([...reader.logged('consoleError'), ...reader.logged('requestFailed'), ...writer.logged('refusal')]).toEqual(
    [],
  );
});

test('what a page sends on its way out is refused, whether it navigates, closes or loses its context', async () => {
  const app = await serve({
    '/': `<script>
      onpagehide = () => { fetch('/hide', { method: 'POST', keepalive: true }); navigator.sendBeacon('/bye'); };
      fetchLater('/later', { method: 'POST' });
    </script>`,
  });
  const { guarded, page, logged } = await open(app.url);
  await page.goto('/');
  await page.goto('/?again');
  await expect.poll(() => paths(logged('refusal')), PATIENCE).toEqual(expect.arrayContaining(['/bye', '/hide']));
  await page.close();
  await (await guarded.context.newPage()).goto('/');
  await guarded.close();
  await (await open(app.url)).page.goto('/after');
  expect(app.writes()).toEqual([]);
});

test('a logout or a login never arrives, and the page stays where it was', async () => {
  redactor.add('correct-horse-9');
  const app = await serve({
    '/bye': redirect('/logout'),
    '/eager': (_, response) => response.setHeader('speculation-rules', '"/rules"').end('<a href="/logoff">Ahead</a>'),
    '/rules': (_, response) =>
      response
        .setHeader('content-type', 'application/speculationrules+json')
        .end('{"prefetch":[{"urls":["/logoff"]}]}'),
    '/kept': redirect('/auth/sign_out', 307),
    '/': `<a href="/bye">Bye</a> <a href="/?do=logout" target="_blank">New tab</a> <a href="/signout" download>Save</a>
      <form method="post" action="/kept"><button>Kept</button></form>
      <form method="post" action="/door"><input name="word" value="correct-horse-9"><button>Enter</button></form>
      <img src="/assets/logout.svg"><a href="/logoff">Ahead</a>
      <p id="host"></p><script>const rules = Object.assign(document.createElement('script'), { type: 'speculationrules' });
        rules.text = '{"prefetch":[{"urls":["/sign-off"]}]}'; host.attachShadow({ mode: 'closed' }).append(rules)</script>
      <script type="speculationrules">{"prefetch":[{"urls":["/logoff"]}],"prerender":[{"urls":["/log-out"]}]}</script>`,
  });
  const { guarded, page, logged } = await open(app.url, { policy: { writes: 'any' } });
  await page.goto('/');
  for (const [index, name] of ['Bye', 'New tab', 'Save', 'Kept', 'Enter', 'Ahead'].entries()) {
    await page.getByText(name).click();
    await expect.poll(() => logged('refusal').length, PATIENCE).toBe(index + 1);
  }
  expect(
    logged('refusal')
      .map(({ reason }) => reason)
      .join(),
  ).toBe('logout,logout,logout,logout,login,logout');
  expect(page.url()).toBe(`${app.url}/`);
  await expect.poll(() => guarded.context.pages().length, PATIENCE).toBe(1);
  expect(app.lines().filter((line) => !line.includes('favicon'))).toEqual([
    'GET /',
    'GET /assets/logout.svg',
    'GET /bye',
    'POST /kept',
  ]);
  expect(logged('response').filter(({ status }) => status === 204)).toEqual([]);

  await page.goto('/eager', { waitUntil: 'networkidle' });
  expect(app.lines().filter((line) => /rules|logoff/.test(line))).toEqual(['GET /rules']);

  const tester = await open(app.url, { policy: { testsLogin: true } });
  await tester.page.goto('/bye');
  expect(app.lines()).toContain('GET /logout');
});

test('navigation stays on the site, third parties load but get no write, and the suggested rule works', async () => {
  const foreign = await serve({ '/lib.js': 'window.loaded = true' });
  const app = await serve({
    '/away': redirect(`${foreign.url}/landing`),
    '/': `<script src="${foreign.url}/lib.js"></script><a href="${foreign.url}/landing" target="_blank">Out</a><script>
      for (const path of ['/collect', '/orders/find']) fetch('${foreign.url}' + path, { method: 'POST', mode: 'no-cors' });
    </script>`,
  });
  const { guarded, page, logged } = await open(app.url, { policy: { writes: 'any' } });
  await page.goto('/');
  await expect.poll(() => logged('refusal').map(({ harmless }) => harmless), PATIENCE).toEqual([true, false]);
  const elsewhere = [
    foreign.url,
    '/away',
    import.meta.url,
    'chrome://version',
    `view-source:${app.url}`,
    'data:text/html,Hi',
  ];
  for (const url of elsewhere) await expect(page.goto(url)).rejects.toThrow('ERR_ABORTED');
  await page.getByText('Out').click();
  await expect.poll(() => logged('refusal').filter(({ reason }) => reason === 'navigation').length, PATIENCE).toBe(7);
  expect([page.url(), await page.evaluate('loaded')]).toEqual([`${app.url}/`, true]);
  expect(foreign.lines()).toEqual(['GET /lib.js']);

  const allowed = await open(app.url, {
    policy: { allow: [parse(guarded.log.filter((e) => e.type === 'refusal')[1].rule)] },
  });
  await allowed.page.goto('/');
  await expect.poll(foreign.writes, PATIENCE).toEqual(['POST /orders/find']);
  expect(allowed.logged('write')).toEqual([]);
});

const talker = (name) => `
  const socket = new WebSocket('ws://' + location.host + '/live');
  socket.onopen = () => socket.send('${name} loaded');
  new BroadcastChannel('clicks').onmessage = () => {
    socket.send(JSON.stringify({ type: 'rename', by: '${name}' }));
    setTimeout(() => { socket.send(new TextEncoder().encode('debounced')); socket.send('ping'); }, 100);
  };`;
const TALKERS = {
  '/': `<button onclick="clicks.postMessage(1); new Worker('/late.js')">Save</button><script>const clicks = new BroadcastChannel('clicks');
    ${talker('page')} new Worker('/dedicated.js'); new SharedWorker('/shared.js'); navigator.serviceWorker.register('/service.js');</script>`,
  '/dedicated.js': `${talker('dedicated')} new Worker('/nested.js')`,
  '/nested.js': talker('nested'),
  '/shared.js': talker('shared'),
  '/service.js': talker('service'),
  '/late.js': `const socket = new WebSocket('ws://' + location.host + '/live'); socket.onopen = () => { socket.send('erase'); socket.send('ping'); }`,
};

test.each([
  ['none', 'refusal', 0],
  ['any', 'write', 11],
])(
  'with writes %s, frames in answer to an action are logged as %s, in pages and workers',
  async (writes, type, arriving) => {
    const app = await serve(TALKERS);
    const { guarded, page, logged } = await open(app.url, { policy: { writes } });
    const count = (pattern) => app.frames.filter((frame) => pattern.test(frame)).length;
    await page.goto('/');
    await expect.poll(() => count(/loaded/), PATIENCE).toBe(5);

    await guarded.act(() => page.getByText('Save').click());
    // Frames keep their order, so whatever was let through has arrived before the pings.
    await expect.poll(() => [count(/ping/), logged(type).length], PATIENCE).toEqual([6, 11]);
    expect(count(/rename|debounced|erase/)).toBe(arriving);

    await page.reload();
    await expect.poll(() => count(/(page|dedicated|nested) loaded/), PATIENCE).toBe(6);
    await page.evaluate(`socket.send('{"type":"logout"}'); socket.send('last'); socket.close()`);
    await expect.poll(() => count(/last/), PATIENCE).toBe(1);
    expect(count(/logout/)).toBe(0);

    // An action that outlasts its document.
    await guarded.act(async () => {
      await page.reload();
      // A worker that is not listening yet would miss the click.
      await expect.poll(() => count(/(page|dedicated|nested) loaded/), PATIENCE).toBe(9);
      await page.getByText('Save').click();
    });
    await expect
      .poll(() => [count(/ping/), logged(type).length], PATIENCE)
      .toEqual([12, 22 + Number(writes === 'none')]);
    expect(count(/rename|debounced|erase/)).toBe(arriving * 2);
  },
);
