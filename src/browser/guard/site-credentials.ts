import { proxyLogins } from '../chromium/proxy.js';
import type { Site } from '../guarded.js';
import type { Sent } from './outgoing.js';
import { isTrustedHost, mayGetCredentials } from './trust.js';

/** Gives a site's secret headers and basic auth to its own origins. Each hop of a redirect is asked for anew. */
export class SiteCredentials {
  readonly #contacted = new Set<string>();
  readonly #visited = new Set<string>();
  readonly #answered = new Set<string>();

  constructor(private readonly site: Site) {}

  /** The request's whole header list, or undefined to leave it as it is. */
  headersFor({ url, headers, kind, method }: Sent): { name: string; value: string }[] | undefined {
    const { host, origin } = new URL(url);
    this.#contacted.add(host);
    if (!this.#deserves(url)) return undefined;

    const added = Object.entries(this.site.headers).map(([name, value]) => [name.toLowerCase(), value]);
    // The first page waits to be challenged: the browser then keeps the answer, and gives it to WebSockets too.
    const isFirstPage = kind === 'page' && method === 'GET' && !this.#visited.has(origin);
    if (kind === 'page') this.#visited.add(origin);
    const { basicAuth } = this.site;
    if (basicAuth && !isFirstPage && headers.authorization === undefined) {
      added.unshift([
        'authorization',
        `Basic ${Buffer.from(`${basicAuth.username}:${basicAuth.password}`).toString('base64')}`,
      ]);
    }
    if (added.length === 0) return undefined;
    // The browser adds cookies after this point.
    return Object.entries<string>({ ...headers, ...Object.fromEntries(added) })
      .filter(([name]) => name !== 'cookie')
      .map(([name, value]) => ({ name, value }));
  }

  /** Answers once for a request, or a wrong password would be tried for ever. */
  answerChallenge(url: string, requestId: string): Site['basicAuth'] {
    if (!this.#deserves(url) || this.#answered.has(requestId)) return undefined;
    this.#answered.add(requestId);
    return this.site.basicAuth;
  }

  /** A proxy gets the login that the environment names for it, whichever site is asked for. */
  answerProxy(origin: string, requestId: string): Site['basicAuth'] {
    const login = proxyLogins().find(({ host }) => host === URL.parse(origin)?.host);
    if (!login || this.#answered.has(`proxy ${requestId}`)) return undefined;
    this.#answered.add(`proxy ${requestId}`);
    return { username: login.username, password: login.password };
  }

  hasContacted(url: string): boolean {
    return this.#contacted.has(new URL(url).host);
  }

  trusts(url: string): boolean {
    return isTrustedHost(url, this.site.insecureHosts);
  }

  #deserves(url: string): boolean {
    return this.site.origins.includes(new URL(url).origin) && mayGetCredentials(url, this.site.insecureHosts);
  }
}
