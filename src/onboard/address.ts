import { withContext, type Setting } from '../auth/setting.js';
import { Traffic } from '../auth/traffic.js';
import { unsafeTransport } from '../auth/transport.js';
import { EnvironmentError, messageOf } from '../errors.js';

export interface Answer {
  status: number;
  /** The URLs that the browser went through, `baseUrl` first. */
  route: string[];
}

/** Loads `baseUrl` as a signed-out visitor. Any status is an answer, as an app need not have a page there. */
export function reachApp(setting: Setting): Promise<Answer> {
  return withContext(setting, { policy: 'capture' }, async ({ context, site }) => {
    const page = await context.newPage();
    const traffic = new Traffic(page, () => true);
    try {
      await page.goto(site.baseUrl, { waitUntil: 'commit' });
    } catch (error) {
      const reason = /net::\w+|Timeout \w+/.exec(messageOf(error))?.[0] ?? messageOf(error);
      if (/ERR_CERT/.test(reason)) throw unsafeTransport(traffic.route.at(-1) ?? site.baseUrl, 'a bad certificate');
      if (/AUTH_CREDENTIALS/.test(reason)) return { status: 401, route: traffic.route };
      if (!/ERR_HTTP_RESPONSE_CODE/.test(reason))
        throw new EnvironmentError(
          `${site.baseUrl} cannot be reached: ${reason}.`,
          'Check the address, that the app is running, and that this machine can reach it.',
        );
    }
    return { status: traffic.status, route: traffic.route };
  });
}

/** Follows a redirect to HTTPS or to `www.`, which moves the app, but not one to an identity provider. */
export function trueBaseUrl(baseUrl: string, { route }: Answer): string {
  const given = new URL(baseUrl);
  const site = (url: URL): string => url.host.replace(/^www\./, '');
  const moved = route.map((url) => new URL(url)).findLast((url) => site(url) === site(given));
  return moved ? baseUrl.replace(given.origin, moved.origin) : baseUrl;
}
