import pLimit from 'p-limit';
import type { Browser, BrowserContext, BrowserContextOptions, CDPSession } from 'playwright';
import { EnvironmentError } from '../../errors.js';
import { ignore } from '../bounded.js';
import type { Guard } from './guard.js';
import { REFUSED_HEADER } from '../observe.js';
import type { Sent } from './outgoing.js';
import { type RequestSource, Targets } from '../chromium/targets.js';

interface Paused {
  requestId: string;
  frameId: string;
  networkId?: string;
  resourceType: string;
  responseHeaders?: { name: string; value: string }[];
  request: { url: string; method: string; headers: Record<string, string>; postDataEntries?: { bytes?: string }[] };
}

function sentOf({ request, resourceType }: Paused, source: RequestSource): Sent {
  const headers = Object.fromEntries(
    Object.entries(request.headers).map(([name, value]) => [name.toLowerCase(), value]),
  );
  const parts = (request.postDataEntries ?? []).map(({ bytes }) => Buffer.from(bytes ?? '', 'base64'));
  const document = source.isTab ? 'page' : 'frame';
  const other = resourceType === 'Ping' || resourceType === 'CSPViolationReport' ? 'beacon' : 'other';
  return {
    method: request.method.toUpperCase(),
    url: request.url,
    headers,
    body: Buffer.concat(parts).toString(),
    kind: resourceType === 'Document' ? document : other,
  };
}

/**
 * Stops every request of one browser and lets the guard of its context decide. It sits at the browser's level because
 * `context.route` misses redirects, shared workers and requests that outlive their page.
 */
export class Interceptor {
  readonly targets: Targets;
  isClosing = false;
  readonly #guards = new Map<string, Guard>();
  readonly #oneAtATime = pLimit(1);

  private constructor(
    readonly browser: Browser,
    private readonly cdp: CDPSession,
  ) {
    this.targets = new Targets(cdp, (session, source, isShared) =>
      this.#guards.get(source.contextId)?.sockets.watchWorker(session, source, isShared),
    );
    browser.on('disconnected', () => this.targets.end());
    cdp.on('Fetch.requestPaused', (paused) => {
      const fail = { requestId: paused.requestId, errorReason: 'Failed' } as const;
      const isAnswer = paused.responseStatusCode !== undefined || paused.responseErrorReason !== undefined;
      (isAnswer ? this.#passAnswer(paused) : this.#pass(paused)).catch(() =>
        cdp.send('Fetch.failRequest', fail).catch(ignore),
      );
    });
    cdp.on('Fetch.authRequired', ({ requestId, frameId, request, authChallenge }) => {
      const proxy = authChallenge.source === 'Proxy' ? authChallenge.origin : undefined;
      this.#answerChallenge(requestId, frameId, request.url, proxy).catch(ignore);
    });
    cdp.on('Security.certificateError', ({ eventId, requestURL }) => {
      const action = this.#acceptsCertificate(requestURL) ? 'continue' : 'cancel';
      cdp.send('Security.handleCertificateError', { eventId, action }).catch(ignore);
    });
  }

  static async on(browser: Browser): Promise<Interceptor> {
    const cdp = await browser.newBrowserCDPSession();
    const interceptor = new Interceptor(browser, cdp);
    const enabled = Promise.all([
      cdp.send('Target.setDiscoverTargets', { discover: true }),
      cdp.send('Fetch.enable', {
        patterns: [{ urlPattern: '*' }, { resourceType: 'Other', requestStage: 'Response' }],
        handleAuthRequests: true,
      }),
      cdp.send('Security.enable'),
      cdp.send('Security.setOverrideCertificateErrors', { override: true }),
    ]);
    await interceptor.whileConnected(enabled);
    return interceptor;
  }

  /** Playwright does not tell a context's id, so contexts are made one at a time and the new id is the one. */
  newContext(options: BrowserContextOptions, guard: Guard): Promise<BrowserContext> {
    const ids = async (): Promise<string[]> => (await this.cdp.send('Target.getBrowserContexts')).browserContextIds;
    return this.#oneAtATime(async () => {
      const before = new Set(await ids());
      const context = await this.browser.newContext(options);
      const [id, ...others] = (await ids()).filter((known) => !before.has(known));
      if (id === undefined || others.length > 0) {
        await context.close();
        throw new EnvironmentError(
          'The browser did not identify its new context, so it cannot be guarded.',
          'Try again.',
        );
      }
      this.#guards.set(id, guard);
      context.once('close', () => {
        this.#guards.delete(id);
        this.targets.forget(id);
      });
      return context;
    });
  }

  async cookiesOf(guard: Guard): Promise<{ name: string; value: string }[]> {
    const browserContextId = [...this.#guards].find(([, known]) => known === guard)?.[0];
    return browserContextId ? (await this.cdp.send('Storage.getCookies', { browserContextId })).cookies : [];
  }

  /** A call on the browser's own session is never answered once the browser has died. */
  async whileConnected<T>(work: Promise<T>): Promise<T> {
    let fail: () => void = ignore;
    const gone = new Promise<never>(
      (_, reject) => (fail = () => reject(new Error('The browser crashed or was closed.'))),
    );
    this.browser.on('disconnected', fail);
    if (!this.browser.isConnected()) fail();
    return Promise.race([work, gone]).finally(() => this.browser.off('disconnected', fail));
  }

  async #pass(paused: Paused): Promise<void> {
    const { requestId, frameId, networkId } = paused;
    const source = await this.targets.sourceOf(frameId);
    const guard = source && this.#guards.get(source.contextId);
    if (!guard) throw new Error('No guard answers for this request.');
    // A worker's script is requested under the worker's id. It waits until the worker's sockets are watched.
    if (networkId) await this.targets.sessionOf(networkId);

    const sent = sentOf(paused, source);
    if (guard.admits(sent, source.rootId)) {
      await this.cdp.send('Fetch.continueRequest', { requestId, headers: guard.credentials.headersFor(sent) });
    } else if (paused.resourceType === 'Document' || 'upgrade-insecure-requests' in sent.headers) {
      // "No content" leaves the page where it is. The header marks a navigation that a service worker relays.
      const responseHeaders = [{ name: REFUSED_HEADER, value: '1' }];
      await this.cdp.send('Fetch.fulfillRequest', { requestId, responseCode: 204, responseHeaders });
      if (sent.kind === 'page') await this.targets.closeIfBlankPopup(frameId);
    } else {
      await this.cdp.send('Fetch.failRequest', { requestId, errorReason: 'BlockedByClient' });
    }
  }

  /** A header can name a file of speculation rules, whose prefetches would bypass this interception. */
  async #passAnswer({ requestId, responseHeaders = [] }: Paused): Promise<void> {
    if (responseHeaders.some(({ value }) => /^application\/speculationrules/i.test(value))) {
      await this.cdp.send('Fetch.failRequest', { requestId, errorReason: 'BlockedByClient' });
    } else {
      await this.cdp.send('Fetch.continueRequest', { requestId });
    }
  }

  async #answerChallenge(requestId: string, frameId: string, url: string, proxy?: string): Promise<void> {
    const source = await this.targets.sourceOf(frameId);
    const credentials = source && this.#guards.get(source.contextId)?.credentials;
    const login = proxy ? credentials?.answerProxy(proxy, requestId) : credentials?.answerChallenge(url, requestId);
    await this.cdp.send('Fetch.continueWithAuth', {
      requestId,
      authChallengeResponse: login ? { response: 'ProvideCredentials', ...login } : { response: 'CancelAuth' },
    });
  }

  /** The event names no context, so each one that has asked for this host must trust it. */
  #acceptsCertificate(url: string): boolean {
    const all = [...this.#guards.values()].map((guard) => guard.credentials);
    const asking = all.filter((credentials) => credentials.hasContacted(url));
    return all.length > 0 && (asking.length > 0 ? asking : all).every((credentials) => credentials.trusts(url));
  }
}
