import type { BrowserContext, Page, Route } from '@playwright/test';
import { isOwnUrl } from '../../browser/guard/trust.js';
import type { BrowserEvent } from '../../browser/guarded.js';
import { COMMON_SCRIPTS } from '../../browser/common-scripts.js';
import { PAGE_BINDING } from '../../browser/page-script.js';
import { Requests } from '../../browser/readiness/requests.js';
import { settle } from '../../browser/readiness/settle.js';
import type { TargetSession } from '../../browser/chromium/target-session.js';
import type { Host } from '../../proof/session/page-session.js';
import { observe } from '../../browser/observe.js';

/** Lets steps and checks run in an ordinary context. It observes as the guarded one does, and has no guard. */
export async function plainHost(context: BrowserContext, site: Host['site']): Promise<Host> {
  const log: BrowserEvent[] = [];
  const lost = new AbortController();
  const requests = new Requests(context);
  const internalPages = new WeakSet<Page>();
  let openingInternalPage = false;
  const isOwn = (url: string): boolean => isOwnUrl(site, url);
  const isInternal = (page: Page): boolean => internalPages.has(page);

  context.on('page', (page) => {
    if (openingInternalPage) internalPages.add(page);
    page.on('crash', () => lost.abort());
  });
  observe(context, { add: (event) => log.push(event), lastRefusalAt: -Infinity }, { isOwn, isInternal });

  await context.exposeBinding(PAGE_BINDING, (_source, news: unknown, what: unknown) => {
    if (news === 'asked') log.push({ type: 'asked', what: String(what) });
  });
  await context.addInitScript(COMMON_SCRIPTS.join(';'));

  return {
    context,
    site,
    log,
    requests,
    lost: lost.signal,
    act: (action) => action(),
    async withoutWrites(work) {
      let refused = 0;
      const refuse = (route: Route): Promise<void> => {
        if (/^(GET|HEAD|OPTIONS)$/.test(route.request().method())) return route.fallback();
        if (isOwn(route.request().url())) refused++;
        return route.abort('aborted');
      };
      await context.route('**', refuse);
      await work().finally(() => context.unroute('**', refuse));
      return refused;
    },
    settle(page) {
      const evaluate = (script: string): Promise<unknown> => page.evaluate(script).catch(() => undefined);
      return settle(page, { requests, isOwn }, { hasDialog: false, evaluate } as TargetSession);
    },
    async internalPage(use) {
      openingInternalPage = true;
      const page = await context.newPage().finally(() => (openingInternalPage = false));
      return use(page).finally(() => page.close());
    },
    isInternal,
  };
}
