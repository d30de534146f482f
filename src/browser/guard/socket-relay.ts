import { once } from 'node:events';
import type { BrowserContext, WebSocketRoute } from 'playwright';
import type { WebSocket as Client } from 'ws';
import { ignore } from '../bounded.js';
import type { ContextPlan } from '../guarded.js';
import type { SiteCredentials } from './site-credentials.js';
import { callOf } from '../chromium/target-session.js';

const OPENING_BINDING = '__qaOpening';

/** Runs in pages. Playwright's route does not say which frame opens a socket, and a binding does. */
function announceSockets(binding: string): void {
  globalThis.WebSocket = new Proxy(WebSocket, {
    construct(target, args: [string], newTarget) {
      const url = new URL(args[0], document.baseURI).href.replace(/^http/, 'ws');
      void (Reflect.get(globalThis, binding) as (url: string) => Promise<void>)(url);
      return Reflect.construct(target, args, newTarget) as object;
    },
  });
}

/**
 * The browser can add a header to every WebSocket handshake or to none. So where a site has secret headers, its pages'
 * sockets to the app are opened from this process. Call it before the guard's script is added, which must wrap
 * Playwright's stand-in for `WebSocket`.
 */
export async function relaySockets(
  context: BrowserContext,
  { site, timeouts }: ContextPlan,
  credentials: SiteCredentials,
): Promise<void> {
  if (Object.keys(site.headers).length === 0) return;
  const { WebSocket } = await import('ws');
  const open = new Set<Client>();
  context.on('close', () => open.forEach((socket) => socket.terminate()));
  /** For each URL, the origins of the frames that are opening a socket to it. */
  const openers = new Map<string, (string | undefined)[]>();
  const asHttp = (url: string): string => url.replace(/^ws/, 'http');
  const headersFor = (url: string): { name: string; value: string }[] | undefined =>
    credentials.headersFor({ method: 'GET', url: asHttp(url), headers: {}, body: '', kind: 'other' });

  async function relay(route: WebSocketRoute): Promise<void> {
    const url = asHttp(route.url());
    const cookie = (await context.cookies(url)).map(({ name, value }) => `${name}=${value}`).join('; ');
    const origin = openers.get(route.url())?.shift();
    // A stranger's frame gets only what the browser would give it.
    if (!origin || !site.origins.includes(origin)) return void route.connectToServer();
    const socket = new WebSocket(route.url(), route.protocols(), {
      headers: {
        ...Object.fromEntries((headersFor(url) ?? []).map(({ name, value }) => [name, value])),
        ...(cookie && { cookie }),
      },
      origin,
      rejectUnauthorized: !credentials.trusts(url),
      handshakeTimeout: timeouts.navigationMs,
    });
    open.add(socket);
    socket.on('error', ignore).on('close', () => open.delete(socket));
    socket.on('message', (data: Buffer, isBinary) => route.send(isBinary ? data : data.toString()));
    await once(socket, 'open');
    socket.on('close', (code, reason) => void route.close({ code, reason: reason.toString() }).catch(ignore));
    route.onMessage((message) => socket.send(message));
    route.onClose(() => socket.close(1000));
  }

  await context.routeWebSocket(
    (url) => headersFor(url.href) !== undefined,
    // The browser may know a proxy or a certificate that this process does not, and it shows the page the true error.
    (route) => relay(route).catch(() => void route.connectToServer()),
  );
  await context.exposeBinding(OPENING_BINDING, ({ frame }, url: string) => {
    if (headersFor(url)) openers.set(url, [...(openers.get(url) ?? []), URL.parse(frame.url())?.origin]);
  });
  await context.addInitScript(callOf(announceSockets, OPENING_BINDING));
}
