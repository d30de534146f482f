import type { ElementHandle, Frame } from 'playwright';
import type { Guarded } from '../../browser/guarded.js';
import { mayGetCredentials, unsafeTransport } from '../../browser/guard/trust.js';
import { EnvironmentError } from '../../errors.js';
import type { LoginContext } from '../login-context.js';

/** Keeps credentials off plain HTTP during one login. The browser itself refuses a bad certificate. */
export class Transport {
  /** Set when a page's script tried to send a secret over plain HTTP. */
  breach?: EnvironmentError;

  constructor(private readonly loginContext: LoginContext) {}

  /** A script can send the password anywhere, whatever the form's target says. */
  async watch({ context, site }: Guarded): Promise<void> {
    const isPlain = (url: URL): boolean => url.protocol === 'http:' && !mayGetCredentials(url, site.insecureHosts);
    await context.route(isPlain, async (route) => {
      const request = route.request();
      const sent = `${request.url()} ${request.postData()} ${request.headers().authorization}`;
      if (!this.loginContext.redactor.contains(sent)) return route.fallback();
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
      this.clear(frame.url());
    for (const url of targets) this.clear(url);
  }

  clear(url: string): void {
    const { insecureHosts } = this.loginContext.project.config;
    if (url.startsWith('http:') && !mayGetCredentials(url, insecureHosts)) throw unsafeTransport(url, 'plain HTTP');
  }
}
