import { generate } from 'selfsigned';
import { expect, test } from 'vitest';
import { SiteCredentials } from '../../src/browser/guard/site-credentials.js';
import { isTrustedHost } from '../../src/browser/guard/trust.js';
import { PATIENCE, planFor, redirect, serve, useBrowser } from '../support/browser.js';

const { open } = useBrowser();
const site = { basicAuth: { username: 'stage', password: 'gate-keeper-7' }, headers: { 'X-Bypass': 'by-pass-81f3a9' } };
const BASIC = `Basic ${btoa('stage:gate-keeper-7')}`;
const challenge = (response) => response.writeHead(401, { 'www-authenticate': 'Basic realm="stage"' }).end();

test("secret headers and basic auth reach the site's origins only, across redirects both ways", async () => {
  const foreign = await serve({
    '/ask': (_, response) => challenge(response),
    '/back': (request, response) => redirect(`${app.url}/returned`)(request, response),
  });
  const app = await serve({
    '/hop': redirect(`${foreign.url}/back`),
    '/': (request, response) => {
      if (request.headers.authorization !== BASIC) return challenge(response);
      response.setHeader('set-cookie', 'theme=dark');
      response.end(
        `<img src="/hop"><iframe src="${foreign.url}/ask"></iframe><script>new WebSocket('ws://' + location.host + '/live')</script>`,
      );
    },
  });
  const { page } = await open(app.url, { site });
  expect((await page.goto('/')).status()).toBe(200);
  await expect.poll(app.lines, PATIENCE).toEqual(expect.arrayContaining(['GET /returned', 'WS /live']));
  const headersOf = (line) => app.requests.find((request) => request.line === line).headers;
  expect(headersOf('GET /returned')).toMatchObject({
    authorization: BASIC,
    'x-bypass': 'by-pass-81f3a9',
    cookie: 'theme=dark',
  });
  expect(headersOf('WS /live')).toMatchObject({
    authorization: BASIC,
    'x-bypass': 'by-pass-81f3a9',
    cookie: 'theme=dark',
    origin: app.url,
  });
  expect(foreign.lines().sort()).toEqual(['GET /ask', 'GET /back']);
  expect(JSON.stringify(foreign.requests)).not.toMatch(/authorization|bypass/);

  const wrong = await open(app.url, { site: { basicAuth: { username: 'stage', password: 'not-the-one' } } });
  expect(
    await wrong.page.goto('/').then(
      (response) => response.status(),
      () => 401,
    ),
  ).toBe(401);
});

test("a socket gets secret headers only from the app's page to the app, and its frames are still guarded", async () => {
  const foreign = await serve({
    '/frame': (_, response) => response.end(`<script>new WebSocket('ws://127.0.0.1:${app.port}/intruder')</script>`),
  });
  const app = await serve({
    '/': `<iframe src="${foreign.url}/frame"></iframe><button onclick="live.send('save'); live.send('ping')">Save</button>
      <script>
        new WebSocket('ws://127.0.0.1:${foreign.port}/other');
        const live = new WebSocket('/live');
        live.onopen = () => live.send(new TextEncoder().encode('hello'));
      </script>`,
  });
  const { guarded, page, logged } = await open(app.url, { site: { headers: site.headers } });
  await page.goto('/');
  await expect.poll(() => app.frames, PATIENCE).toEqual(['hello']);
  await guarded.act(() => page.getByText('Save').click());
  await expect.poll(() => app.frames, PATIENCE).toEqual(['hello', 'ping']);
  expect(logged('refusal')).toMatchObject([{ method: 'WS' }]);

  const handshakes = () => [...app.requests, ...foreign.requests].filter(({ line }) => line.startsWith('WS'));
  await expect.poll(handshakes, PATIENCE).toHaveLength(3);
  expect(handshakes().flatMap(({ line, headers }) => (headers['x-bypass'] ? line : []))).toEqual(['WS /live']);
});

test('nothing secret goes over plain HTTP to a host that is not trusted', () => {
  const request = { method: 'GET', url: 'http://shop.example/', headers: {}, body: '', kind: 'other' };
  const on = (insecureHosts) => new SiteCredentials(planFor(request.url, { site: { ...site, insecureHosts } }).site);
  expect([on([]).headersFor(request), on([]).answerChallenge(request.url, '1')]).toEqual([undefined, undefined]);
  expect(on(['shop.example']).headersFor(request)).toHaveLength(2);

  const trusted = (url) => isTrustedHost(url, ['Stage.example', '*.lab.example']);
  const good = ['localhost:1', '127.0.0.2', '[::1]', 'a.localhost', 'shop.test', 'stage.example:8', 'a.lab.example'];
  const bad = [
    '127.0.0.1.example',
    'localhost.example',
    'contest',
    'a.stage.example',
    'xlab.example',
    'localhost@a.example',
  ];
  expect([...good, ...bad].filter((host) => trusted(`https://${host}`))).toEqual(good);
});

test('a bad certificate is accepted on a trusted host only', async () => {
  const { private: key, cert } = await generate([{ name: 'commonName', value: 'stage' }], {
    keyType: 'ec',
    algorithm: 'sha256',
  });
  const app = await serve({}, { key, cert });
  // The same loopback server, under a spelling of its address that is not trusted by default.
  const host = '[::ffff:7f00:1]';
  const untrusted = `https://${host}:${app.port}`;
  const { page } = await open(app.url, { site: { origins: [app.url, untrusted] } });
  expect((await page.goto('/')).ok()).toBe(true);
  const listed = await open(untrusted, { site: { insecureHosts: [host] } });
  expect((await listed.page.goto('/listed')).ok()).toBe(true);
  await expect(page.goto(`${untrusted}/unlisted`)).rejects.toThrow(/ERR_CERT|ERR_ABORTED/);
  expect(app.lines()).not.toContain('GET /unlisted');
});
