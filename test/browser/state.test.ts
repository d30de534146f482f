import { expect, test } from 'vitest';
import { PATIENCE, serve, useBrowser } from '../support/browser.js';

const { open, redactor } = useBrowser();

const DATABASE = `const database = (name, upgrade) => new Promise((resolve) => {
  const opening = indexedDB.open(name);
  opening.onupgradeneeded = () => upgrade?.(opening.result);
  opening.onsuccess = () => resolve(opening.result);
});`;

test('a captured state restores cookies and every kind of storage, and its tokens are learned', async () => {
  const app = await serve({
    '/': `<script>${DATABASE}</script>`,
    '/in': (_, response) =>
      response.setHeader('set-cookie', ['i_like_it=a81f03c9e77b21d4; HttpOnly', 'theme=dark']).end(),
  });
  const capture = await open(app.url, { policy: 'capture' });
  await capture.page.goto('/');
  await capture.page.evaluate(`(async () => {
    await fetch('/in', { method: 'POST' });
    localStorage.auth = JSON.stringify({ user: 'margaret', accessToken: 'local-7f3a9c' });
    sessionStorage.token = 'tab-91be22';
    (await database('empty')).close();
    (await database('login', (db) => db.createObjectStore('kv').put('idb-55aa01', 'token'))).close();
  })()`);
  const state = JSON.parse(JSON.stringify(await capture.guarded.saveState()));
  expect(redactor.redact('a81f03c9e77b21d4 local-7f3a9c tab-91be22 idb-55aa01 margaret dark')).toBe(
    `${'[redacted] '.repeat(4)}margaret dark`,
  );

  const { guarded, page } = await open(app.url, { state });
  await page.goto('/');
  expect(app.requests.findLast(({ line }) => line === 'GET /').headers.cookie).toContain('a81f03c9e77b21d4');
  expect(await page.evaluate('[sessionStorage.token, Object.keys(sessionStorage).length]')).toEqual(['tab-91be22', 1]);
  const restored = await guarded.saveState();
  expect(restored.origins).toEqual(state.origins);
  expect(restored.origins[0].indexedDB.map(({ name }) => name).sort()).toEqual(['empty', 'login']);

  await page.evaluate('sessionStorage.clear()');
  await page.goto('/?signed-out');
  expect(await page.evaluate('sessionStorage.length')).toBe(0);
});

test('an aside page has the present login, hands a rotated token back, and leaves no trace', async () => {
  const app = await serve({
    '/rotate': `<script>sessionStorage.token += '+'; console.error('noise'); alert('Hello'); print(); fetch('/x', { method: 'POST' })</script>
      <iframe srcdoc="<script>fetch('/y', { method: 'POST' }).catch(() => top.done = true)</script>"></iframe><img src="/pixel">`,
  });
  const state = { cookies: [], origins: [], sessionStorage: { [app.url]: { token: 'first-1' } } };
  const { guarded, page } = await open(app.url, { state });
  await page.goto('/');
  await page.evaluate(`sessionStorage.token = 'second-2'`);
  const announced = [];
  guarded.context.on('page', (opened) => announced.push(guarded.isInternal(opened)));
  const before = guarded.log.length;

  const seen = await guarded.internalPage(async (internalPage) => {
    await internalPage.goto('/rotate');
    await internalPage.waitForFunction('window.done');
    return internalPage.evaluate('sessionStorage.token');
  });
  expect([seen, await page.evaluate('sessionStorage.token')]).toEqual(['second-2+', 'second-2+']);
  expect([guarded.log.slice(before), app.writes(), guarded.context.pages()]).toEqual([[], [], [page]]);

  const tab = await guarded.context.newPage();
  await tab.goto('/');
  expect([await tab.evaluate('sessionStorage.token'), announced]).toEqual(['second-2+', [true, false]]);
});

test('a token that is logged before it is learned still ends up redacted', async () => {
  const app = await serve({
    '/me': (_, response) =>
      response.setHeader('content-type', 'application/json').end('{"data":{"token":"mid-run-4c1d"}}'),
  });
  const { guarded, page, logged } = await open(app.url);
  await page.goto('/');
  await page.evaluate(`console.error('got mid-run-4c1d and hdr-77aa12')`);
  await expect.poll(() => logged('consoleError').length, PATIENCE).toBe(1);
  await page.evaluate(
    `fetch('/me', { headers: { 'X-CSRF-Token': 'hdr-77aa12' } }).then((response) => response.json())`,
  );
  await guarded.learnSecrets();
  await expect
    .poll(() => logged('consoleError'), PATIENCE)
    .toEqual([{ type: 'consoleError', text: 'got [redacted] and [redacted]' }]);
});
