import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { setEnv, startLogins } from './setup.js';

export const PASSWORD = 'corn-Flower 88';

/** Signs in by script, as an app without a form element does. */
export const SEND = `const send = (fields) => fetch('/session', { method: 'POST', body: new URLSearchParams(fields) })
  .then(() => location.assign('/home'));`;

interface Pages {
  /** Any path to HTML. `/home` is served only to a signed-in user. */
  [path: string]: string | ((signedIn: boolean) => string | number | Promise<string>);
}

/** A site made of a few pages. A POST with the password signs in, and every POST is kept. */
export async function startSite(pages: Pages, role: object = {}, rest: object = {}) {
  const posts: string[] = [];
  const all: Pages = { '/home': '<p>Signed in as Kim</p>', ...pages };
  const server = createServer((request, response) => {
    void (async () => {
      const [path] = request.url!.split('?');
      const signedIn = request.headers.cookie?.includes('login=yes') ?? false;
      if (request.method === 'POST') {
        const fields = [...new URLSearchParams(await text(request))].filter(([, value]) => value);
        posts.push(`${path} ${fields.map((field) => field.join('=')).join(' ')}`.trim());
        const cookie = fields.some(([, value]) => value === PASSWORD) ? ['login=yes'] : [];
        if (!all[path]) return response.writeHead(303, { location: '/home', 'set-cookie': cookie }).end();
        response.setHeader('set-cookie', cookie);
      }
      if (path === '/home' && !signedIn) return response.writeHead(302, { location: '/login' }).end();
      const page = all[path] ?? (() => 404);
      const body = typeof page === 'string' ? page : await page(signedIn);
      if (typeof body === 'number') return response.writeHead(body).end('Sorry');
      return response.setHeader('content-type', 'text/html; charset=utf-8').end(`<!doctype html>${body}`);
    })();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const { port } = server.address() as AddressInfo;

  setEnv({ QA_TEST_PASSWORD: PASSWORD, QA_TEST_CODE: '481516' });
  const signedIn = { url: '/home', text: 'Signed in as Kim' };
  const admin = { username: 'kim', password: 'env:QA_TEST_PASSWORD', login: { url: '/login' }, signedIn, ...role };
  const config = { baseUrl: `http://127.0.0.1:${port}`, roles: { admin }, ...rest };
  return { posts, port, pages: all, config, ...startLogins(config) };
}

export const FORM = `<form method=post action=/session><input name=u><input name=p type=password><button>Sign in</button></form>`;
