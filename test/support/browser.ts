import http from 'node:http';
import https from 'node:https';
import type { AddressInfo } from 'node:net';
import { afterAll, onTestFinished } from 'vitest';
import { WebSocketServer } from 'ws';
import type { ContextPlan, Policy, Site } from '../../src/browser/guarded.js';
import { SharedBrowser } from '../../src/browser/chromium/shared-browser.js';
import { Redactor } from '../../src/redact/redactor.js';

export const READ_ONLY: Policy = {
  writes: 'none',
  testsLogin: false,
  loginOrigins: [],
  allow: [],
  drop: [],
  logout: [],
};

type Overrides = Partial<Omit<ContextPlan, 'site' | 'policy'>> & {
  site?: Partial<Site>;
  policy?: Partial<Policy> | 'capture';
};

export function planFor(baseUrl: string, { site, policy, ...rest }: Overrides = {}): ContextPlan {
  return {
    site: { baseUrl, origins: [new URL(baseUrl).origin], insecureHosts: [], headers: {}, ...site },
    emulation: {},
    policy: policy === 'capture' ? policy : { ...READ_ONLY, ...policy },
    timeouts: { actionMs: 30_000, navigationMs: 30_000 },
    ...rest,
  };
}

/** One browser for a test file. Each `open` gives a guarded context with a page, closed when its test ends. */
export function useBrowser() {
  const redactor = new Redactor();
  const browser = new SharedBrowser({ redactor });
  afterAll(() => browser.close());
  async function open(baseUrl: string, overrides?: Overrides) {
    const guarded = await browser.open(planFor(baseUrl, overrides));
    onTestFinished(() => guarded.close());
    const page = await guarded.context.newPage();
    const logged = (type: string) => guarded.log.filter((entry) => entry.type === type);
    return { guarded, page, logged };
  }
  return { browser, redactor, open };
}

type Route = string | ((request: http.IncomingMessage, response: http.ServerResponse) => unknown);

/** A loopback server that notes every request and WebSocket frame. A path that is not listed answers "ok". */
export async function serve(routes: Record<string, Route> = {}, tls?: https.ServerOptions) {
  const requests: { line: string; headers: http.IncomingHttpHeaders }[] = [];
  const frames: string[] = [];
  const handle = (request: http.IncomingMessage, response: http.ServerResponse) => {
    requests.push({ line: `${request.method} ${request.url}`, headers: request.headers });
    const path = request.url!.split('?')[0]!;
    const route = routes[path] ?? 'ok';
    response.setHeader('content-type', path.endsWith('.js') ? 'text/javascript' : 'text/html; charset=utf-8');
    if (typeof route === 'string') response.end(route);
    else route(request, response);
  };
  const server = tls ? https.createServer(tls, handle) : http.createServer(handle);
  const sockets = new WebSocketServer({ server });
  sockets.on('connection', (socket, request) => {
    requests.push({ line: `WS ${request.url}`, headers: request.headers });
    socket.on('message', (data: Buffer) => frames.push(data.toString())).on('error', () => undefined);
  });
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => {
    for (const socket of sockets.clients) socket.terminate();
    server.close().closeAllConnections();
  });
  const { port } = server.address() as AddressInfo;
  const lines = () => requests.map(({ line }) => line);
  const writes = () => lines().filter((line) => !/^(GET|OPTIONS|WS) /.test(line));
  return { url: `${tls ? 'https' : 'http'}://127.0.0.1:${port}`, port, requests, frames, lines, writes };
}

export const redirect =
  (location: string, status = 302): Route =>
  (_, response) =>
    response.writeHead(status, { location }).end();

/** For `expect.poll`, on a loaded machine. */
export const PATIENCE = { timeout: 30_000, interval: 20 };
