import { UsageError } from '../errors.js';
import { secretReference, valueOrReference, webUrl } from '../project/config/values.js';
import type { Role } from '../project/config/schema.js';
import type * as z from 'zod';

export interface InitFlags {
  url?: string;
  item?: string;
  username?: string;
  password?: string;
  otp?: string;
  public?: boolean;
  role: string;
  loginUrl?: string;
  signedInUrl?: string;
  signedInText?: string;
  signedInSelector?: string;
  basicAuthUsername?: string;
  basicAuthPassword?: string;
  insecureHost?: string[];
}

/** Puts a question to the person at the terminal. */
export type Ask = (question: string) => Promise<string>;

type Credentials = Pick<Role, 'username' | 'password' | 'otp'>;

export interface Answers {
  site: { baseUrl: string; insecureHosts?: string[]; basicAuth?: { username: string; password: string } };
  /** Absent for a public site. */
  account?: { name: string; credentials: Credentials; loginUrl: string; signedIn: Partial<Role['signedIn']> };
}

const LOGIN_PATH = /\/(log[-_]?in|sign[-_]?in|anmeld\w*)\b/i;

/** Takes what the flags say, and asks for the rest where there is someone to ask. */
export async function gatherAnswers(flags: InitFlags, ask?: Ask): Promise<Answers> {
  const url = await obtain(flags.url, ask, "The app's URL: ", readUrl);
  if (!url)
    throw new UsageError(
      "qa init needs the app's URL.",
      'Example: qa init --url https://shop.test --item "op://QA/Shop admin"',
    );
  if (!/^\p{L}[\p{L}\p{N}_-]{0,39}$/u.test(flags.role))
    throw new UsageError(`--role ${flags.role} cannot be a file's name.`, 'Use letters, digits, "-" and "_".');

  const isLoginPage = LOGIN_PATH.test(url.pathname);
  const site: Answers['site'] = {
    baseUrl: isLoginPage || url.pathname === '/' ? url.origin : url.origin + url.pathname,
  };
  if (flags.insecureHost) site.insecureHosts = flags.insecureHost;
  if (flags.basicAuthUsername ?? flags.basicAuthPassword)
    site.basicAuth = {
      username: checked('--basic-auth-username', valueOrReference, flags.basicAuthUsername),
      password: checked('--basic-auth-password', secretReference, flags.basicAuthPassword),
    };

  const credentials = await gatherCredentials(flags, ask);
  if (!credentials) return { site };
  const signedIn = { url: flags.signedInUrl, text: flags.signedInText, selector: flags.signedInSelector };
  const loginUrl = flags.loginUrl ?? url.pathname + url.search + url.hash;
  return { site, account: { name: flags.role, credentials, loginUrl, signedIn } };
}

async function gatherCredentials(flags: InitFlags, ask?: Ask): Promise<Credentials | undefined> {
  const given = [flags.item, flags.username, flags.password, flags.otp].some((flag) => flag !== undefined);
  if (flags.public && given) throw new UsageError('--public takes no credentials.', 'Leave out one or the other.');
  if (flags.public) return undefined;

  const question =
    'Its login: a 1Password item (op://vault/item), env:NAME for a password in a variable, or nothing for a public site: ';
  const fromItem = await obtain(flags.item, given ? undefined : ask, question, readItem);
  if (!fromItem && !given) return undefined;
  const password = checked('--password', secretReference, flags.password ?? fromItem?.password);
  const readName = (text: string): string => checked('--username', valueOrReference, text);
  const username = await obtain(
    flags.username ?? fromItem?.username,
    ask,
    'The user name, or nothing if there is none: ',
    readName,
  );
  const otp = flags.otp === undefined ? fromItem?.otp : checked('--otp', secretReference, flags.otp);
  return { username, password, otp: otp?.startsWith('op://') && !otp.includes('?') ? `${otp}?attribute=otp` : otp };
}

/** A wrong flag is an error. A wrong answer is explained and asked for again. */
async function obtain<T>(
  flag: string | undefined,
  ask: Ask | undefined,
  question: string,
  read: (text: string) => T,
): Promise<T | undefined> {
  if (flag !== undefined) return read(flag);
  while (ask) {
    const answer = (await ask(question)).trim();
    try {
      return answer ? read(answer) : undefined;
    } catch (error) {
      if (!(error instanceof UsageError)) throw error;
      console.error(`${error.message} ${error.remedy ?? ''}`);
    }
  }
  return undefined;
}

function readUrl(text: string): URL {
  const scheme = /^(localhost|127\.|\[::1\])/.test(text) ? 'http' : 'https';
  return new URL(checked('The URL', webUrl, text.includes('://') ? text : `${scheme}://${text}`));
}

function readItem(text: string): Credentials {
  if (text.startsWith('env:')) return { password: checked('The login', secretReference, text) };
  // 1Password's "Copy Secret Reference" gives a field, in quotes.
  const [, vault, item] = /^"?(?:op:\/\/)?([^/:"]+)\/([^/"]+)(\/[^"]*)?"?$/.exec(text) ?? [];
  // The text is not repeated: it may be the password itself.
  if (!item) throw new UsageError('That does not name a 1Password item.', 'Write op://vault/item, or env:NAME.');
  const field = (name: string): string => checked('The item', secretReference, `op://${vault}/${item}/${name}`);
  return { username: field('username'), password: field('password'), otp: field('one-time password?attribute=otp') };
}

function checked(what: string, schema: z.ZodType<string>, value: string | undefined): string {
  if (!value) throw new UsageError(`${what} is missing.`, 'See qa init --help.');
  const [issue] = schema.safeParse(value).error?.issues ?? [];
  if (!issue) return value;
  if (/plain text/.test(issue.message))
    throw new UsageError(`${what} must name a secret, not be one.`, 'Write op://vault/item/field or env:NAME.');
  throw new UsageError(`${what} ${issue.message}`, issue.code === 'custom' ? String(issue.params?.remedy) : undefined);
}
