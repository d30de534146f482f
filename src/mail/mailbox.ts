import { type Listed, listMessages, type MailServer, readMessage } from './mailpit.js';
import { type Message, messageOf } from './message.js';

/** Messages that a login of this process has used. They are nobody else's to read. */
export const usedByLogins = new Set<string>();

/** Tells the messages that arrive from now on. Mailpit's own record decides, as its clock need not be ours. */
export type MailMark = () => (message: Listed) => boolean;

/** Never throws: an attempt that reads no mail should not depend on Mailpit. The mark throws when it is used. */
export async function markMail(server: MailServer): Promise<MailMark> {
  try {
    const latest = await listMessages(server);
    const since = latest[0] ? Date.parse(latest[0].Created) : 0;
    return () => (message) => Date.parse(message.Created) >= since && !latest.some(({ ID }) => ID === message.ID);
  } catch (error) {
    return () => {
      throw error;
    };
  }
}

/** The address that is new for each attempt. */
export function freshAddress(unique: string, domain: string): string {
  return `qa-${unique}@${domain}`;
}

/** The values of `{{email}}` and of each `{{email:role}}`. */
export function addressesIn(variables: Record<string, string>): string[] {
  return Object.entries(variables).flatMap(([name, value]) => (/^email(:|$)/.test(name) ? value : []));
}

/** The mail that some addresses have got since a mark, and no other. */
export class Mailbox {
  readonly #read = new Map<string, Message>();

  constructor(
    private readonly server: MailServer,
    private readonly mark: MailMark,
    readonly addresses: string[],
    private readonly onSecret: (secret: string) => void,
  ) {}

  has(address: string): boolean {
    return this.addresses.some((one) => one.toLowerCase() === address.toLowerCase());
  }

  /** Oldest first. Their secrets have been reported by the time that they are returned. */
  async messagesTo(address: string): Promise<Message[]> {
    if (!this.has(address)) throw new Error(`Refused: only mail to ${this.addresses.join(', ')} can be read.`);
    const isNew = this.mark();
    const isTheirs = ({ To, Cc, Bcc }: Listed): boolean =>
      [To, Cc, Bcc].flat().some((one) => one?.Address.toLowerCase() === address.toLowerCase());
    const listed = await listMessages(this.server, address);
    const wanted = listed.filter((one) => isNew(one) && isTheirs(one) && !usedByLogins.has(one.ID)).reverse();
    for (const { ID } of wanted.filter((one) => !this.#read.has(one.ID))) {
      const message = messageOf(ID, await readMessage(this.server, ID));
      for (const secret of message.secrets) this.onSecret(secret);
      this.#read.set(ID, message);
    }
    return wanted.map(({ ID }) => this.#read.get(ID)!);
  }
}
