import { setTimeout as sleep } from 'node:timers/promises';
import type { Link, Message } from '../../mail/message.js';
import type { PageSession } from '../session/page-session.js';
import type { Step } from './schema.js';

/** The variable that holds the code which a `mail` step took. */
export const MAIL_CODE = 'mailCode';

/** Mail goes through a queue, and so gets longer than a page does. The bound keeps it within one look at a page. */
export function mailPatienceMs({ options }: PageSession): number {
  return Math.min(3 * options.checkMs, 15_000);
}

/** Reads the mail to an address until `find` has something, or the deadline has come. */
export async function awaitMail<T>(
  session: PageSession,
  to: string,
  deadline: number,
  find: (messages: Message[]) => T | undefined,
): Promise<{ messages: Message[]; found?: T }> {
  const { mailbox } = session.options;
  if (!mailbox) throw new Error('Reading e-mail needs mail.url in .qa/config.yaml.');
  for (;;) {
    const messages = await mailbox.messagesTo(to);
    const found = find(messages);
    if (found !== undefined || Date.now() >= deadline) return { messages, found };
    await sleep(200);
  }
}

/** Every link of a shape, in the order of arrival. Its place there names a link in any attempt, with no token. */
export function linksLike(messages: Message[], shape: string): Link[] {
  return messages.flatMap(({ links }) => links.filter((link) => link.shape === shape));
}

export async function takeFromMail(session: PageSession, step: Extract<Step, { action: 'mail' }>): Promise<void> {
  const { address, shape, nth } = step;
  const deadline = Date.now() + mailPatienceMs(session);
  const { found } = await awaitMail(session, address, deadline, (messages) =>
    shape === undefined ? messages.flatMap(({ code }) => code ?? [])[nth] : linksLike(messages, shape)[nth]?.url,
  );
  if (found === undefined) throw new Error('No such message arrived.');
  if (shape === undefined) return void (session.variables[MAIL_CODE] = found);
  const { origin } = new URL(found);
  if (!session.host.site.origins.includes(origin)) throw new Error(`Refused: it leads to ${origin}, outside the app.`);
  await session.page.goto(found, { waitUntil: 'domcontentloaded' }).catch((error: unknown) => {
    if (!String(error).includes('Download is starting')) throw error;
  });
}
