import { createHash, randomBytes, timingSafeEqual } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { ZodError } from 'zod';
import { codeOf, ConflictError, EnvironmentError, messageOf, QaError, UsageError } from '../../errors.js';
import { pageHtml } from '../../report/html.js';
import type { ApiError } from '../../report/page/protocol.js';
import { OtherAddressError } from '../rechecks.js';
import { apiRoutes, type Route, type UiServices } from './routes.js';
import { findRunAsset, sendRunAsset } from './run-files.js';

const MAX_BODY_BYTES = 64 * 1024;
const HEADERS = {
  'cache-control': 'no-store',
  'x-content-type-options': 'nosniff',
  'x-frame-options': 'DENY',
  'referrer-policy': 'no-referrer',
  'cross-origin-resource-policy': 'same-origin',
};

export interface UiServer {
  /** Holds the token. */
  url: string;
  close(): Promise<void>;
}

/**
 * Serves the page on loopback. The token is the first part of every path and not a cookie, which a browser would also
 * send to an app under test on another port.
 */
export async function serveUi(services: UiServices, port = 0): Promise<UiServer> {
  const token = randomBytes(18).toString('base64url');
  const routes = apiRoutes(services);
  const page = pageHtml();

  async function handle(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const [, given = '', area, ...rest] = (request.url ?? '').replace(/\?.*/s, '').split('/');
    if (!isOwnPage(request) || !timingSafeEqual(hash(given), hash(token))) {
      return sendProblem(response, 403, { error: 'Not allowed.', remedy: 'Use the address that `qa ui` printed.' });
    }
    const [name = '', ...inner] = rest.map(decodeURIComponent);
    const reads = request.method === 'GET';
    if (reads && area === undefined) return void response.writeHead(302, { location: `/${token}/` }).end();
    if (reads && !area) return void response.writeHead(200, { 'content-type': 'text/html; charset=utf-8' }).end(page);
    const file = reads && area === 'files' && (await findRunAsset(services.root, name, inner));
    if (file) return sendRunAsset(response, file);
    const route = area === 'api' && routes.get(`${request.method} ${name}`);
    if (route) return answer(route, inner[0] ?? '', request, response);
    sendProblem(response, 404, { error: 'There is nothing at this address.' });
  }

  const server = createServer((request, response) => {
    response.setHeaders(new Map(Object.entries(HEADERS)));
    handle(request, response).catch((error: unknown) => {
      if (response.headersSent) return void response.destroy();
      const remedy = error instanceof QaError ? error.remedy : undefined;
      const address = error instanceof OtherAddressError ? error.address : undefined;
      sendProblem(response, statusOf(error), { error: messageOf(error), remedy, address });
    });
  });
  await once(server.listen(port, '127.0.0.1'), 'listening').catch((error: unknown) => {
    if (codeOf(error) !== 'EADDRINUSE') throw error;
    throw new EnvironmentError(`Port ${port} is in use.`, 'Give another with --port, or leave it out for a free one.');
  });
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/${token}/`,
    async close() {
      server.close().closeAllConnections();
      await once(server, 'close');
    },
  };
}

/** Another Host is a name that was pointed at loopback. Its port may differ, as it does through an SSH tunnel. */
function isOwnPage({ method, headers: { host = '', origin } }: IncomingMessage): boolean {
  if (!/^(127\.0\.0\.1|localhost)(:\d+)?$/.test(host)) return false;
  return origin === undefined ? method === 'GET' : origin === `http://${host}`;
}

async function answer(route: Route, id: string, request: IncomingMessage, response: ServerResponse): Promise<void> {
  const stamp = route.stamp?.(id);
  const known = request.headers['if-none-match'];
  if (stamp && stamp === known) return void response.writeHead(304).end();
  const body = JSON.stringify(await route.answer(id, await readBody(request)));
  const etag = stamp ?? `"${hash(body).toString('hex')}"`;
  response.writeHead(etag === known ? 304 : 200, { 'content-type': 'application/json', etag }).end(body);
}

async function readBody(request: IncomingMessage): Promise<unknown> {
  if (request.method === 'GET') return undefined;
  if (Number(request.headers['content-length']) <= MAX_BODY_BYTES) return json(request);
  throw new UsageError(
    `A request must state its length, which is at most ${MAX_BODY_BYTES / 1024} KB.`,
    'Shorten the text.',
  );
}

function statusOf(error: unknown): number {
  if (error instanceof ConflictError) return 409;
  return [UsageError, ZodError, SyntaxError, URIError].some((kind) => error instanceof kind) ? 400 : 500;
}

function sendProblem(response: ServerResponse, status: number, problem: ApiError): void {
  response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(problem));
}

function hash(text: string): Buffer {
  return createHash('sha256').update(text).digest();
}
