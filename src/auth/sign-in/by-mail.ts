// Logins for which the app sends a code or a link by e-mail.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Page } from 'playwright';
import { EnvironmentError } from '../../errors.js';
import { Mailbox, markMail, usedByLogins } from '../../mail/mailbox.js';
import { MailUnavailable } from '../../mail/mailpit.js';
import type { Message } from '../../mail/message.js';
import type { LoginContext } from '../login-context.js';
import { mailServerOf } from '../mail-access.js';
import { roleNamed } from './credentials.js';
import type { LoginMethod } from './login-method.js';

/** Where a role gets its mail: at its `email`, or at a user name that is an address. */
export async function addressOf(loginContext: LoginContext, name: string): Promise<string | undefined> {
  const { email, username } = roleNamed(loginContext, name);
  const address = email ?? (username && (await loginContext.secrets.plain(username)));
  return address?.includes('@') ? address : undefined;
}

/** The mail that a role gets during one login. */
export class LoginMail {
  private constructor(
    private readonly loginContext: LoginContext,
    private readonly mailbox: Mailbox,
  ) {}

  /** Call before the login page opens. Undefined for a role that signs in without mail. */
  static async begin(loginContext: LoginContext, name: string): Promise<LoginMail | undefined> {
    const server = roleNamed(loginContext, name).login?.mail && (await mailServerOf(loginContext));
    if (!server) return undefined;
    const address = await addressOf(loginContext, name);
    if (!address)
      throw new EnvironmentError(
        `The role "${name}" signs in by e-mail, and its user name is not an address.`,
        `Set roles.${name}.email in .qa/config.yaml.`,
      );
    const hide = (secret: string): void => loginContext.redactor.hide(secret);
    return new LoginMail(loginContext, new Mailbox(server, await markMail(server), [address], hide));
  }

  code(): Promise<string> {
    return this.#await('a code', ({ code }) => code);
  }

  /** The first link with a token that leads to the app, or to a site that the login has passed through. */
  link(isKnown: (url: string) => boolean): Promise<string> {
    const find = ({ links }: Message): string | undefined =>
      links.find(({ url, hasToken, label }) => hasToken && isKnown(url) && !/unsubscribe/i.test(url + label))?.url;
    return this.#await('a link into the app', find);
  }

  async #await(what: string, find: (message: Message) => string | undefined): Promise<string> {
    const { project, signal } = this.loginContext;
    const seconds = project.config.timeouts.login;
    const [address] = this.mailbox.addresses as [string];
    for (const deadline = Date.now() + seconds * 500; Date.now() < deadline; await sleep(200, undefined, { signal })) {
      const messages = await this.mailbox.messagesTo(address).catch((error: unknown) => {
        throw error instanceof MailUnavailable ? new EnvironmentError(error.message) : error;
      });
      const message = messages.findLast(find);
      if (!message) continue;
      usedByLogins.add(message.id);
      return find(message)!;
    }
    throw new EnvironmentError(
      `No e-mail with ${what} reached ${address} within ${seconds / 2} s (half of timeouts.login).`,
      'Check that the app sends its mail to the Mailpit at mail.url in .qa/config.yaml.',
    );
  }
}

/** Lets `method` ask for the link, and opens that in the same tab once the form has nothing more to fill. */
export function thenByLink(
  method: LoginMethod,
  hasAsked: () => boolean,
  open: (page: Page) => Promise<void>,
): LoginMethod {
  let isOpened = false;
  return {
    async advance(page) {
      const move = await method.advance(page);
      if (isOpened || move === 'acted' || !(hasAsked() || move === 'finished')) return move;
      isOpened = true;
      await open(page);
      return 'acted';
    },
  };
}
