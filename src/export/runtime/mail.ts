import { addressesIn, freshAddress, Mailbox, markMail } from '../../mail/mailbox.js';
import type { Variables } from '../../proof/text/variables.js';
import type { Settings } from './settings.js';

/** A spec's addresses, and its mailbox once the setup has had its say on them. Call before the setup. */
export async function beginMail(
  { mail }: Settings,
  roles: string[],
  unique: string,
): Promise<{ variables: Variables; open(variables: Variables): Mailbox | undefined }> {
  if (!mail) return { variables: {}, open: () => undefined };
  const variables: Variables = { email: freshAddress(unique, mail.domain) };
  for (const role of roles) {
    const source = mail.addresses[role];
    const address = typeof source === 'object' ? process.env[source.env] : source;
    if (address?.includes('@')) variables[`email:${role}`] = address;
  }
  const url = process.env.QA_MAIL_URL || mail.url;
  const mark = await markMail(url);
  return { variables, open: (final) => new Mailbox(url, mark, addressesIn(final), () => undefined) };
}
