import { messageOf, UsageError } from '../errors.js';
import { orUndefined } from '../or-undefined.js';

const FORM = 'Write redis://[user:password@]host[:port][/database], rediss://… for TLS, or env:NAME.';

/** Where the queue is. It may hold a password, so only `label` and `explain` go into words. */
export class RedisAddress {
  /** The URL without its user and password. */
  readonly label: string;
  readonly #url: URL;

  constructor(given: string) {
    const name = /^env:(\w+)$/.exec(given)?.[1];
    const text = name ? process.env[name] : given;
    if (!text) throw new UsageError(name ? `--queue names ${name}, which is not set.` : '--queue is empty.', FORM);
    // Codex, the browser and tickets' commands would inherit it.
    if (name) delete process.env[name];

    const url = URL.parse(text);
    if (!url || !isPlainRedisUrl(url)) {
      throw new UsageError('--queue is not a Redis URL.', `${FORM} Percent-encode a password's /, ?, # and %.`);
    }
    this.#url = url;
    this.label = `${url.protocol}//${url.host}${url.pathname}`;
  }

  get url(): string {
    return this.#url.href;
  }

  /** An error's message. A server that does not know a command repeats its arguments. */
  explain(error: unknown): string {
    const first: unknown = error instanceof AggregateError ? error.errors[0] : error;
    const { password } = this.#url;
    const forms = password ? [password, decodeURIComponent(password)] : [];
    return forms.reduce((text, form) => text.replaceAll(form, '[redacted]'), messageOf(first));
  }
}

function isPlainRedisUrl({ protocol, hostname, pathname, search, hash, username, password }: URL): boolean {
  if (orUndefined(() => decodeURIComponent(username + password)) === undefined) return false;
  return /^rediss?:$/.test(protocol) && hostname !== '' && /^(\/\d*)?$/.test(pathname) && !search && !hash;
}
