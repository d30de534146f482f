import type { BrowserContext, Page } from 'playwright';
import type { Redactor } from '../redact/redactor.js';
import { bounded, ignore } from './bounded.js';
import { contextOptionsFor } from './chromium/emulation.js';
import { limitConsole } from './console-limit.js';
import { Guard } from './guard/guard.js';
import { isOwnUrl } from './guard/trust.js';
import type { ContextPlan, Guarded, BrowserEvent, SavedState, Site } from './guarded.js';
import type { Interceptor } from './guard/interceptor.js';
import { learnFromResponses, learnFromSite, learnFromState } from './learn-secrets.js';
import { observe, answerDialogs } from './observe.js';
import { PAGE_BINDING, removeSpeculationRules, reportProgress } from './page-script.js';
import { showNotificationsGranted } from './permissions.js';
import { COMMON_SCRIPTS } from './common-scripts.js';
import { Requests } from './readiness/requests.js';
import { relaySockets } from './guard/socket-relay.js';
import { SOCKET_BINDING } from './guard/socket-script.js';
import { Tab } from './chromium/tab.js';
import { TabStorage } from './storage/tab-storage.js';
import { callOf } from './chromium/target-session.js';
import { saveTrace, scrubTrace, startTrace } from './trace/trace.js';

const CLOSE_MS = 10_000;

export class GuardedContext implements Guarded {
  readonly site: Site;
  readonly log: readonly BrowserEvent[];
  readonly requests: Requests;
  readonly #lost = new AbortController();
  readonly lost = this.#lost.signal;
  readonly #tabs = new Map<Page, Tab>();
  readonly #internalPages = new WeakSet<Page>();
  readonly #storage: TabStorage;
  readonly #responsesRead: () => Promise<unknown>;
  #openingInternalPages = 0;
  #closing?: Promise<void>;

  private constructor(
    readonly context: BrowserContext,
    private readonly plan: ContextPlan,
    private readonly guard: Guard,
    private readonly interceptor: Interceptor,
    private readonly redactor: Redactor,
    private readonly rawFolder: string,
  ) {
    this.site = plan.site;
    this.requests = new Requests(context);
    this.#responsesRead = learnFromResponses(redactor, context);
    this.log = guard.log.entries;
    this.#storage = new TabStorage(plan.state?.sessionStorage ?? {}, redactor);
  }

  static async open(
    interceptor: Interceptor,
    plan: ContextPlan,
    redactor: Redactor,
    rawFolder: string,
  ): Promise<Guarded> {
    learnFromSite(redactor, plan.site);
    if (plan.state) learnFromState(redactor, plan.state);
    const guard = new Guard(plan, redactor);
    const context = await interceptor.newContext(
      { ...contextOptionsFor(plan.emulation), baseURL: plan.site.baseUrl },
      guard,
    );
    const guarded = new GuardedContext(context, plan, guard, interceptor, redactor, rawFolder);
    try {
      await guarded.#prepare();
      return guarded;
    } catch (error) {
      await guarded.close();
      throw error;
    }
  }

  onWrite(listener: () => void): void {
    this.guard.writeListeners.push(listener);
  }

  async act<T>(action: () => Promise<T>): Promise<T> {
    this.guard.begin('action');
    await Promise.all(this.#ordinaryTabs().map((tab) => this.#actionIn(tab, Date.now())));
    return action();
  }

  withoutWrites(work: () => Promise<void>): Promise<number> {
    return this.guard.withoutWrites(work);
  }

  async settle(page: Page): Promise<boolean> {
    const quiet = (await this.#tabs.get(page)?.settle()) ?? false;
    await this.learnSecrets();
    return quiet;
  }

  async internalPage<T>(use: (page: Page) => Promise<T>): Promise<T> {
    // Other listeners hear of the page before newPage returns it, and must already be told that it is ours.
    this.#openingInternalPages++;
    const page = await this.context.newPage().finally(() => this.#openingInternalPages--);
    const tab = this.#tabs.get(page)!;
    let seeded = {};
    try {
      this.guard.internalIds.add(await tab.id);
      page.on('filechooser', ignore);
      await this.#readTabs();
      seeded = await this.#storage.seed(page);
      return await use(page);
    } finally {
      await this.#storage.handBack(tab, seeded, this.#ordinaryTabs());
      await bounded(page.close(), CLOSE_MS);
    }
  }

  isInternal(page: Page): boolean {
    return this.#internalPages.has(page);
  }

  async learnSecrets(): Promise<void> {
    const [cookies = []] = await Promise.all([
      bounded(this.interceptor.whileConnected(this.interceptor.cookiesOf(this.guard)), CLOSE_MS),
      this.#readTabs(),
      this.#responsesRead(),
    ]);
    for (const { name, value } of cookies) this.redactor.learn(name, value, 'cookie');
  }

  async saveState(): Promise<SavedState> {
    await this.learnSecrets();
    const stored = await this.context.storageState({ indexedDB: true });
    const sessionStorage = this.#storage.present;
    const seenAtLogin = [...this.guard.seenAtLogin];
    const state = { ...stored, seenAtLogin, ...(Object.keys(sessionStorage).length > 0 && { sessionStorage }) };
    learnFromState(this.redactor, state);
    return state;
  }

  close(tracePath?: string, earlier: Guarded[] = []): Promise<void> {
    return (this.#closing ??= this.#close(tracePath, earlier));
  }

  async #close(tracePath: string | undefined, earlier: Guarded[]): Promise<void> {
    try {
      if (tracePath === undefined || !this.plan.trace) return;
      await this.learnSecrets();
      const contexts = [...earlier, this].map(({ context }) => context);
      await saveTrace(contexts, this.rawFolder, tracePath, (raw) =>
        scrubTrace(raw, this.redactor, Object.keys(this.site.headers)),
      );
    } finally {
      await bounded(this.context.close(), CLOSE_MS);
    }
  }

  async #prepare(): Promise<void> {
    const { context, guard, plan } = this;
    context.setDefaultTimeout(plan.timeouts.actionMs);
    context.setDefaultNavigationTimeout(plan.timeouts.navigationMs);
    context.on('close', () => {
      if (!this.#closing) this.#lost.abort(new Error('The browser crashed or was closed.'));
    });
    if (plan.state) await context.setStorageState({ cookies: plan.state.cookies, origins: plan.state.origins });

    context.on('page', (page) => this.#adopt(page));
    observe(context, guard.log, { isOwn: this.#isOwn, isInternal: (page) => this.isInternal(page) });
    answerDialogs(context, guard.log, (page) => this.isInternal(page));

    await Promise.all([
      context.exposeBinding(PAGE_BINDING, ({ page }, news: unknown, what: unknown) =>
        this.#hear(page, news, String(what)),
      ),
      context.exposeBinding(SOCKET_BINDING, async ({ page }, question: string) =>
        guard.sockets.answer(question, (await this.#tabs.get(page)?.id) ?? '', !this.#tabs.has(page)),
      ),
    ]);
    await relaySockets(context, plan, guard.credentials);
    const scripts = [
      guard.sockets.script,
      callOf(reportProgress, PAGE_BINDING),
      callOf(limitConsole),
      callOf(removeSpeculationRules),
      ...COMMON_SCRIPTS,
      plan.emulation.permissions?.includes('notifications') && callOf(showNotificationsGranted),
    ];
    await context.addInitScript(scripts.filter(Boolean).join(';\n'));
    if (plan.trace) await startTrace(context);
  }

  #adopt(page: Page): void {
    const tab = new Tab(page, this.#openingInternalPages > 0, this.interceptor.targets, {
      requests: this.requests,
      isOwn: this.#isOwn,
    });
    this.#tabs.set(page, tab);
    if (tab.isInternal) this.#internalPages.add(page);
    page.on('close', () => this.#tabs.delete(page));
    page.on('crash', () => this.#lost.abort(new Error('The page crashed.')));
    page.on('popup', (popup) => {
      const opened = this.#tabs.get(popup);
      if (opened) opened.isInternal = tab.isInternal;
      if (!tab.isInternal) return void this.#internalPages.delete(popup);
      this.#internalPages.add(popup);
      popup.close().catch(ignore);
    });

    let seeding: Promise<unknown> | undefined;
    tab.beforeGoto(this.site.baseUrl, async (url) => {
      // Only `goto` can reach chrome:, view-source:, data: or javascript:, and these make no request to intercept.
      const sent = { method: 'GET', url, headers: {}, body: '', kind: 'page' } as const;
      if (!/^(https?:|about:blank$)/.test(url) && !this.guard.admits(sent, await tab.id)) {
        throw new Error(`page.goto: net::ERR_ABORTED at ${url.slice(0, 200)}`);
      }
      if (tab.isInternal) return;
      this.guard.begin('navigation');
      if (page.url() === 'about:blank') await (seeding ??= this.#readTabs().then(() => this.#storage.seed(page)));
    });
  }

  async #hear(page: Page, news: unknown, what: string): Promise<void> {
    const tab = this.#tabs.get(page);
    if (!tab || tab.isInternal) return;
    if (news === 'document') {
      this.guard.newDocumentIn(await tab.id);
    } else if (news === 'input') {
      await this.#actionIn(tab, 0);
    } else if (news === 'submit') {
      this.guard.formSubmitted();
    } else {
      // One attempt to leave may run several handlers.
      const last = this.log.at(-1);
      const isRepeat = what === 'beforeunload' && last?.type === 'asked' && last.what === what;
      if (!isRepeat) this.guard.log.add({ type: 'asked', what });
    }
  }

  async #actionIn({ page, id }: Tab, since: number): Promise<void> {
    const before = page.url();
    this.guard.sockets.actionIn(await id, since, () => page.url() !== before);
  }

  readonly #isOwn = (url: string): boolean => isOwnUrl(this.site, url);

  #ordinaryTabs(): Tab[] {
    return [...this.#tabs.values()].filter((tab) => !tab.isInternal);
  }

  async #readTabs(): Promise<void> {
    await Promise.all([...this.#tabs.values()].map((tab) => this.#storage.read(tab)));
  }
}
