import type { Browser, Page } from 'playwright';
import type { Redactor } from '../redact/redactor.js';
import { contextOptionsFor } from './emulation.js';
import type { ContextPlan, Guarded, Happening, SavedState } from './guarded.js';
import { launch } from './launch.js';
import { isTrustedHost } from './trust.js';

/** One Chromium for all contexts, launched on first use and again after a crash. */
export class SharedBrowser {
  #browser?: Promise<Browser>;
  constructor(private readonly options: { redactor: Redactor; headed?: boolean }) {}

  async start(): Promise<void> {
    await (this.#browser ??= launch(this.options.headed ?? false));
  }

  async open(plan: ContextPlan): Promise<Guarded> {
    await this.start();
    const { redactor } = this.options;
    const { site, state, policy } = plan;
    const context = await (
      await this.#browser!
    ).newContext({
      ...contextOptionsFor(plan.emulation),
      baseURL: site.baseUrl,
      storageState: state && { cookies: state.cookies, origins: state.origins },
      ignoreHTTPSErrors: isTrustedHost(site.baseUrl, site.insecureHosts),
      httpCredentials: site.basicAuth,
      extraHTTPHeaders: site.headers,
    });
    context.setDefaultTimeout(plan.timeouts.actionMs);
    context.setDefaultNavigationTimeout(plan.timeouts.navigationMs);
    await context.addInitScript((all) => {
      if (sessionStorage.length === 0) Object.assign(sessionStorage, all[location.origin]);
    }, state?.sessionStorage ?? {});
    const log: Happening[] = [];
    const listeners: (() => void)[] = [];
    const asides = new WeakSet<Page>();
    const own = (url: string): boolean => site.origins.includes(new URL(url).origin);
    if (policy !== 'capture') {
      await context.route('**', (route) => {
        const [method, url] = [route.request().method(), route.request().url()];
        const logout = /log-?out/.test(url) && !policy.testsLogin;
        if (!logout && method === 'GET') return route.continue();
        if (!logout && (policy.writes !== 'none' || policy.testsLogin)) {
          for (const listener of listeners) listener();
          log.push({ type: 'write', method, url });
          return route.continue();
        }
        const rule = `{ method: ${method}, path: ${new URL(url).pathname} }`;
        log.push({ type: 'refusal', reason: logout ? 'logout' : 'write', method, url, harmless: !own(url), rule });
        return route.request().isNavigationRequest() ? route.fulfill({ status: 204 }) : route.abort();
      });
    }
    context.on('response', (response) => {
      const [request, url] = [response.request(), response.url()];
      const resource = request.resourceType();
      log.push({ type: 'response', method: request.method(), url, status: response.status(), own: own(url), resource });
    });
    context.on(
      'console',
      (m) => m.type() === 'error' && log.push({ type: 'consoleError', text: redactor.redact(m.text()) }),
    );
    context.on('weberror', (e) => log.push({ type: 'consoleError', text: redactor.redact(e.error().message) }));
    context.on('page', (page) =>
      page.on('download', (download) => log.push({ type: 'download', name: download.suggestedFilename(), download })),
    );
    const learnSecrets = async (): Promise<void> => {
      for (const { name, value } of await context.cookies()) redactor.learn(name, value, 'cookie');
    };
    await learnSecrets();
    return {
      context,
      site,
      log,
      lost: new AbortController().signal,
      onWrite: (listener) => void listeners.push(listener),
      act: (action) => action(),
      settle: (page) =>
        page.waitForTimeout(150).then(
          () => true,
          () => false,
        ),
      async aside(use) {
        const page = await context.newPage();
        asides.add(page);
        return use(page).finally(() => page.close());
      },
      isAside: (page) => asides.has(page),
      learnSecrets,
      async saveState(): Promise<SavedState> {
        const page = context.pages()[0];
        const session = await page
          ?.evaluate(() => ({ [location.origin]: { ...sessionStorage } }))
          .catch(() => undefined);
        return { ...(await context.storageState({ indexedDB: true })), sessionStorage: session };
      },
      close: () => context.close(),
    };
  }

  async close(): Promise<void> {
    const browser = await this.#browser?.catch(() => undefined);
    this.#browser = undefined;
    await browser?.close();
  }
}
