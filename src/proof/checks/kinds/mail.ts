import { MailUnavailable } from '../../../mail/mailpit.js';
import type { Message } from '../../../mail/message.js';
import { awaitMail, mailPatienceMs } from '../../steps/mail.js';
import { nearestLine } from '../../text/words.js';
import { type AnyCheck, expectedOf, type Kind, Malformed, quoted, Unsure, withoutEmpty } from '../kind.js';
import { assertNotNegated } from '../negation.js';
import { matchIn, wordsExpected } from '../matching.js';

const wordsOf = ({ subject, text, attachments }: Message): string => [subject, text, ...attachments].join('\n');

function lineIn(message: Message, check: AnyCheck): string | undefined {
  return check.expected === undefined ? message.subject : matchIn(wordsOf(message), check);
}

export const mail: Kind = {
  guide: 'name: an address; expected: words in a message to it',
  target: 'none',
  needs: ['name'],
  readsEvents: true,
  wordy: true,
  interpret: (draft) => withoutEmpty({ ...draft, name: draft.name ?? draft.target }),
  subject: (check) => `e-mail to ${check.name}`,
  expectation: (check) => (check.expected === undefined ? 'a message' : `a message with ${wordsExpected(check)}`),
  async look(session, check) {
    const { mailbox } = session.options;
    if (!mailbox) throw new Malformed('E-mail cannot be read, as .qa/config.yaml has no mail.url. Say so as blocked.');
    if (!mailbox.has(check.name!)) throw new Malformed(`name must be one of: ${mailbox.addresses.join(', ')}.`);
    const deadline = session.since('action').time + mailPatienceMs(session);
    const { messages, found } = await awaitMail(session, check.name!, deadline, (all) =>
      all.map((message) => lineIn(message, check)).findLast((line) => line !== undefined),
    ).catch((error: unknown) => {
      throw error instanceof MailUnavailable ? new Unsure(error.message) : error;
    });
    assertNotNegated(session, check, messages.map(wordsOf));
    if (found !== undefined) return { matches: true, final: true, found: quoted(session, found) };
    const last = messages.at(-1);
    const near = last && (nearestLine(wordsOf(last), expectedOf(check)) ?? last.subject);
    return {
      matches: false,
      final: true,
      found:
        near === undefined ? 'no message' : `${messages.length} without it, the latest with ${quoted(session, near)}`,
    };
  },
};
