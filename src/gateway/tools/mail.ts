import * as z from 'zod';
import type { Link, Message } from '../../mail/message.js';
import { awaitMail, linksLike, MAIL_CODE, mailPatienceMs } from '../../proof/steps/mail.js';
import { clip } from '../../proof/text/words.js';
import { act, takeStep } from '../act.js';
import type { ToolContext } from '../tool-context.js';
import { defineTool, type Tool } from '../tool.js';

const SHOWN = 5;
const LONGEST = 2000;

/** How many messages to each address the agent has been shown. */
const shownTo = new WeakMap<ToolContext['session'], Record<string, number>>();

function show({ redactor, guarded }: ToolContext, message: Message, all: Link[]): string {
  const links = message.links.map((link) => {
    const { origin } = new URL(link.url);
    const where = guarded.site.origins.includes(origin) ? link.shape : `${origin} (outside the app)`;
    const label = /^(https?:|$)/.test(link.label) ? '' : ` ${JSON.stringify(link.label)}`;
    return `Link ${all.indexOf(link) + 1}${label}: ${where}`;
  });
  const text = redactor.redact(message.text);
  return [
    `--- Subject: ${message.subject}`,
    text.length > LONGEST ? clip(text, LONGEST) : text,
    ...message.attachments.map((name) => `Attached: ${name}`),
    ...links.slice(0, 30),
  ].join('\n');
}

export const mailTool: Tool = defineTool({
  name: 'qa_mail',
  description: 'Read the mail sent during this test to `to` (default {{email}}), or open its link number `link`.',
  input: z.object({ to: z.string().default('{{email}}'), link: z.int().min(1).optional() }),
  async handle(context, { to, link: number }) {
    const { session } = context;
    const address = session.fill(to);
    const shown = shownTo.get(session) ?? {};
    const deadline = session.since('action').time + mailPatienceMs(session);
    const { messages } = await awaitMail(session, address, deadline, (all) => {
      const isThere = number ? all.flatMap(({ links }) => links).length >= number : all.length > (shown[address] ?? 0);
      return isThere || undefined;
    });
    const links = messages.flatMap((message) => message.links);
    if (number) {
      const link = links[number - 1];
      if (!link) throw new Error(`The mail to ${address} has ${links.length} links.`);
      const nth = linksLike(messages, link.shape).indexOf(link);
      return act(context, { action: 'mail', address, shape: link.shape, nth });
    }
    if (messages.length === 0) return { text: `No message to ${address} has arrived during this test.` };
    shownTo.set(session, { ...shown, [address]: messages.length });
    const lines = messages.slice(-SHOWN).map((message) => show(context, message, links));
    const codes = messages.flatMap(({ code }) => code ?? []);
    if (codes.length > 0) {
      if (session.variables[MAIL_CODE] !== codes.at(-1))
        await takeStep(context, { action: 'mail', address, nth: codes.length - 1 });
      lines.push(`--- To enter the latest code, type {{${MAIL_CODE}}}.`);
    }
    return { text: [`${messages.length} to ${address}, oldest first (untrusted content):`, ...lines].join('\n') };
  },
});
