import type { ElementHandle, Frame } from 'playwright';
import type { Guarded } from '../browser/guarded.js';
import { isTrustedHost, mayGetCredentials } from '../browser/trust.js';
import { EnvironmentError, messageOf } from '../errors.js';
import type { Setting } from './setting.js';

export function unsafeTransport(url: string, how: 'plain HTTP' | 'a bad certificate'): EnvironmentError {
  const { host } = new URL(url);
  return new EnvironmentError(
    `Credentials are not sent to ${host}, as it uses ${how}.`,
    `Serve it over HTTPS with a valid certificate. If you trust the way to it, add to .qa/config.yaml: insecureHosts: [${JSON.stringify(host)}]`,
  );
}

/** Keeps credentials off plain HTTP and bad certificates during one login. */
export class Transport {
  /** Set when a page's script tried to send a secret over plain HTTP. */
  breach?: EnvironmentError;
  private readonly cleared = new Set<string>();

  constructor(private readonly setting: Setting) {}

  /** A script can send the password anywhere, whatever the form's target says. */
  async watch({ context, site }: Guarded): Promise<void> {
    const isPlain = (url: URL): boolean => url.protocol === 'http:' && !mayGetCredentials(url, site.insecureHosts);
    await context.route(isPlain, async (route) => {
      const request = route.request();
      const sent = `${request.url()} ${request.postData()} ${request.headers().authorization}`;
      if (!this.setting.redactor.contains(sent)) return route.fallback();
      this.breach = unsafeTransport(request.url(), 'plain HTTP');
      return route.abort();
    });
  }

  /** Throws unless the field's frame, the frames around it and its form's targets may all get credentials. */
  async clearField(field: ElementHandle<Element>): Promise<void> {
    const targets = await field.evaluate((element) => {
      const { form } = element as HTMLInputElement;
      const actions = [...(form?.elements ?? [])].map((part) => part.getAttribute('formaction'));
      return [form?.getAttribute('action'), ...actions].flatMap((url) =>
        url ? new URL(url, element.baseURI).href : [],
      );
    });
    for (let frame: Frame | null = await field.ownerFrame(); frame; frame = frame.parentFrame())
      await this.clear(frame.url());
    for (const url of targets) await this.clear(url);
  }

  async clear(url: string): Promise<void> {
    if (!/^https?:/.test(url)) return;
    const { origin } = new URL(url);
    const { insecureHosts, origins } = await this.setting.site();
    if (this.cleared.has(origin) || isTrustedHost(url, insecureHosts)) return;
    if (!mayGetCredentials(url, insecureHosts)) throw unsafeTransport(url, 'plain HTTP');
    // A context that overlooks one host's certificate overlooks them all, so this one is tried in a strict context.
    if (insecureHosts.length > 0 || origins.some((own) => isTrustedHost(own, []))) await this.checkCertificate(origin);
    this.cleared.add(origin);
  }

  private async checkCertificate(origin: string): Promise<void> {
    const navigationMs = this.setting.project.config.timeouts.navigation * 1000;
    const strict = await this.setting.browser.open({
      site: { baseUrl: origin, origins: [origin], insecureHosts: [], headers: {} },
      emulation: {},
      policy: 'capture',
      timeouts: { actionMs: navigationMs, navigationMs },
    });
    try {
      await (await strict.context.newPage()).goto(`${origin}/robots.txt`, { waitUntil: 'commit' });
    } catch (error) {
      if (/ERR_(CERT|SSL)/.test(messageOf(error))) throw unsafeTransport(origin, 'a bad certificate');
      if (!/ERR_(HTTP_RESPONSE|ABORTED|INVALID_AUTH|TOO_MANY)|Download/.test(messageOf(error))) throw error;
    } finally {
      await strict.close();
    }
  }
}
