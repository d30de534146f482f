// What one page of a session passes on to the next.
import type { BrowserEvent } from '../../browser/guarded.js';
import { digest } from '../../digest.js';
import type { PageSession } from './page-session.js';

const LEAVING_MS = 3000;

/** Whether the event shows that a server was asked for a page or for data, of which it may keep a memory. */
export function asksServer(event: BrowserEvent): boolean {
  if (event.type === 'refusal') return !event.harmless;
  if (event.type !== 'response' && event.type !== 'requestFailed') return /^(write|refresh|allowed)$/.test(event.type);
  return event.url.startsWith('http') && !/^(script|stylesheet|image|font|media|manifest)$/.test(event.resource);
}

/** Stands for the cookies and web storage as they are now. Undefined if the page does not answer. */
export async function storageOf(session: PageSession): Promise<string | undefined> {
  if (session.dialog) return undefined;
  const storage = session.page
    .evaluate(() => JSON.stringify([localStorage, sessionStorage].map((one) => Object.entries(one).map(String).sort())))
    .catch(() => '');
  const state = await session.ask(Promise.all([session.host.context.cookies(), storage])).catch(() => undefined);
  return state && digest([state[0].map(({ name, value }) => `${name}=${value}`).sort(), state[1]], 64);
}

/** Runs in the page. Databases, caches, files and service workers all count as usage. */
async function storesNothingElse(): Promise<boolean> {
  const [{ usage }, databases] = await Promise.all([navigator.storage.estimate(), indexedDB.databases()]);
  return usage === 0 && databases.length === 0 && window.name === '';
}

/** Whether cookies and web storage are all that the next page would find, with nothing still under way. */
export async function isCopyable(session: PageSession): Promise<boolean> {
  const { page, host, patience, clipboard, dialog } = session;
  if (dialog || patience.hasCompany(page) || page.frames().length > 1) return false;
  if (Object.keys(clipboard.copied).length > 0) return false;
  if (host.requests.openIn(page).length + host.requests.streamsIn(page).length > 0) return false;
  return session.ask(page.evaluate(storesNothingElse)).catch(() => false);
}

/** Has the page do what it does when it is left, for an empty one of the same origin that no server is asked for. */
export async function leavePage({ page }: PageSession): Promise<void> {
  await Promise.all([
    page.waitForURL((url) => url.protocol === 'blob:', { timeout: LEAVING_MS }),
    page.evaluate(() => {
      const url = URL.createObjectURL(new Blob([], { type: 'text/html' }));
      setTimeout(() => location.assign(url));
    }),
  ]);
}
