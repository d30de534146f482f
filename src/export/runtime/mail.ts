import { addressesIn, freshAddress, Mailbox, markMail } from '../../mail/mailbox.js';
import type { Variables } from '../../proof/text/variables.js';
import { mayGetCredentials } from '../../browser/guard/trust.js';
import { type Settings, valueOf } from './settings.js';

/** A spec's addresses, and its mailbox once the setup has had its say on them. Call before the setup. */
export async function beginMail(
  { mail, insecureHosts }: Settings,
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
  const { basicAuth: login } = mail;
  if (login && !mayGetCredentials(url, insecureHosts))
    throw new Error(`Mailpit's password is not sent to ${url} over plain HTTP. Use HTTPS, or set insecureHosts.`);
  const server = { url, basicAuth: login && { username: valueOf(login.username), password: valueOf(login.password) } };
  const mark = await markMail(server);
  return { variables, open: (final) => new Mailbox(server, mark, addressesIn(final), () => undefined) };
}
