import { withContext, type LoginContext } from '../auth/login-context.js';
import { PageLoad } from '../auth/check/page-load.js';
import { unsafeTransport } from '../browser/guard/trust.js';
import { EnvironmentError, messageOf } from '../errors.js';

export interface Answer {
  status: number;
  /** The URLs that the browser went through, `baseUrl` first. */
  route: string[];
}

/** Loads `baseUrl` as a signed-out visitor. Any status is an answer, as an app need not have a page there. */
export function reachApp(loginContext: LoginContext): Promise<Answer> {
  return withContext(loginContext, { policy: 'capture' }, async ({ context, site, requests }) => {
    const page = await context.newPage();
    const load = new PageLoad(requests, page, () => true);
    try {
      await page.goto(site.baseUrl, { waitUntil: 'commit' });
    } catch (error) {
      const reason = /net::\w+|Timeout \w+/.exec(messageOf(error))?.[0] ?? messageOf(error);
      if (/ERR_CERT/.test(reason)) throw unsafeTransport(load.route.at(-1) ?? site.baseUrl, 'a bad certificate');
      if (/AUTH_CREDENTIALS/.test(reason)) return { status: 401, route: load.route };
      if (!/ERR_HTTP_RESPONSE_CODE/.test(reason))
        throw new EnvironmentError(
          `${site.baseUrl} cannot be reached: ${reason}.`,
          'Check the address, that the app is running, and that this machine can reach it.',
        );
    }
    return { status: load.status, route: load.route };
  });
}

/** Follows a redirect to HTTPS or to `www.`, which moves the app, but not one to an identity provider. */
export function trueBaseUrl(baseUrl: string, { route }: Answer): string {
  const given = new URL(baseUrl);
  const site = (url: URL): string => url.host.replace(/^www\./, '');
  const moved = route.map((url) => new URL(url)).findLast((url) => site(url) === site(given));
  return moved ? baseUrl.replace(given.origin, moved.origin) : baseUrl;
}
