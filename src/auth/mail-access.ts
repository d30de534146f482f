import { mayGetCredentials, unsafeTransport } from '../browser/guard/trust.js';
import type { MailServer } from '../mail/mailpit.js';
import type { LoginContext } from './login-context.js';

/** The project's Mailpit, with the secrets that it takes to read it. */
export async function mailServerOf({ project, secrets, redactor }: LoginContext): Promise<MailServer | undefined> {
  const { mail, insecureHosts } = project.config;
  if (!mail?.basicAuth) return mail && { url: mail.url };
  if (!mayGetCredentials(mail.url, insecureHosts)) throw unsafeTransport(mail.url, 'plain HTTP');
  const username = await secrets.plain(mail.basicAuth.username);
  const password = await secrets.secret(mail.basicAuth.password);
  redactor.add(`${username}:${password}`);
  return { url: mail.url, basicAuth: { username, password } };
}
