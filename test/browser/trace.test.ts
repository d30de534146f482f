import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { strToU8, unzipSync, zipSync } from 'fflate';
import { expect, test } from 'vitest';
import { serve, useBrowser } from '../support/browser.js';
import { REPO, scratch } from '../support/scratch.js';

const { open, redactor } = useBrowser();
const VIEWER = path.join(REPO, 'node_modules/playwright-core/lib/vite/traceViewer');

test('a kept trace holds no secret in any byte, and opens in the trace viewer', async () => {
  redactor.add('canary "pass" <7>&');
  redactor.add('tiger');
  const app = await serve({
    '/api': (_, response) =>
      response
        .setHeader('content-type', 'application/json')
        .setHeader('set-cookie', 'sid=canary-cookie-2; HttpOnly')
        .end('{"access_token":"canary-json-3"}'),
    '/archive': (_, response) =>
      response.setHeader('content-type', 'application/zip').end(zipSync({ 'canary.txt': strToU8('canary-json-3') })),
    '/': `<h1>Quarterly orders</h1><input type="hidden" name="_csrf" value="canary-csrf-4"><input id="a" type="password"><input id="b"><p></p>
      <button onclick="go()">Go</button><script>async function go() {
        const { access_token } = await (await fetch('/api', { method: 'POST', body: new URLSearchParams({ word: a.value }) })).json();
        await (await fetch('/archive?t=' + access_token, { headers: { authorization: 'Bearer ' + access_token } })).blob();
        console.log(localStorage.token, { deep: sessionStorage.token });
        document.querySelector('p').textContent = 'Done ' + access_token + btoa('x' + access_token);
      }</script>`,
  });
  const { guarded, page } = await open(app.url, {
    trace: true,
    policy: { writes: 'any', testsLogin: true },
    site: { headers: { 'X-Gate': 'canary' }, basicAuth: { username: 'stage', password: 'canary-basic-5' } },
    state: {
      cookies: [{ name: 'odd', value: 'canary', url: app.url }],
      origins: [{ origin: app.url, localStorage: [{ name: 'token', value: 'canary-local-6' }] }],
      sessionStorage: { [app.url]: { token: 'canary-tab-7' } },
    },
  });
  await page.goto('/');
  await page.locator('#a').fill('tiger');
  await page.locator('#a').fill('canary "pass" <7>&');
  await page.locator('#b').fill('canary "pass" <7>&');
  await page.getByText('Go').click();
  await page.getByText('Done').click();
  await guarded.saveState();
  const folder = scratch();
  await guarded.close(path.join(folder, 'trace.zip'));
  await guarded.close();

  expect(readdirSync(folder)).toEqual(['trace.zip']);
  const zip = readFileSync(path.join(folder, 'trace.zip'));
  const everything = Object.entries(unzipSync(zip))
    .map(([name, bytes]) => `${name}\n${Buffer.from(bytes).toString()}`)
    .join('\n');
  expect(everything.match(/.{0,80}(canary|tiger|Y2FuYXJ5|NhbmFye|jYW5hcn).{0,20}/g)).toBeNull();

  const files = readdirSync(VIEWER, { recursive: true, encoding: 'utf8' }).filter((name) => path.extname(name));
  const types = { '.css': 'text/css', '.js': 'text/javascript', '.html': 'text/html' };
  const viewer = await serve({
    '/trace.zip': (_, response) => response.setHeader('content-type', 'application/zip').end(zip),
    ...Object.fromEntries(
      files.map((name) => [
        `/${name}`,
        (_, response) =>
          response
            .setHeader('content-type', types[path.extname(name)] ?? 'font/ttf')
            .end(readFileSync(path.join(VIEWER, name))),
      ]),
    ),
  });
  const { page: view } = await open(viewer.url, { policy: 'capture' });
  await view.goto(`/index.html?trace=${viewer.url}/trace.zip`);
  await view.getByRole('treeitem', { name: /Click.*Done/ }).click();
  const snapshot = view.frameLocator('iframe.snapshot-visible[name=snapshot]');
  await snapshot.getByText('Done [redacted]').waitFor();
  expect(await snapshot.getByRole('heading').textContent()).toBe('Quarterly orders');
});

test('a page that closes while the trace pictures its arrival ends that call, and not the process', async () => {
  // The picture after the call waits for this page, which is busy once it has arrived.
  const app = await serve({
    '/': `<script>addEventListener('DOMContentLoaded', () => setTimeout(() => { for (;;); }))</script>`,
  });
  const { guarded, page } = await open(app.url, { trace: true });
  page.on('domcontentloaded', () => void guarded.close());
  const outcome = await page.goto('/', { waitUntil: 'domcontentloaded' }).then(() => 'pictured first', String);
  expect(outcome).toMatch(/has been closed|pictured first/);
});
