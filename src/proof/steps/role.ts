import type { Page } from 'playwright';
import type { PageSession } from '../session/page-session.js';

/** The tab in which each user was left. */
const lastTabs = new WeakMap<PageSession, Map<string, Page>>();

/** Makes another of the ticket's users the current one. Says whether this is that user's first turn. */
export async function switchRole(session: PageSession, role: string): Promise<boolean> {
  const { users } = session.host;
  // A recording is a file that anyone can edit.
  if (!users?.roles.includes(role)) throw new Error(`Refused: the ticket does not list the role "${role}".`);
  const tabs = lastTabs.get(session) ?? new Map<string, Page>();
  lastTabs.set(session, tabs.set(users.current, session.page));
  users.current = role;
  const tab = tabs.get(role);
  session.page = tab && !tab.isClosed() ? tab : (session.tabs()[0] ?? (await session.host.context.newPage()));
  if (!tab) await session.attach();
  return !tab;
}
