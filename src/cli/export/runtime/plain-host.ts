import type { BrowserContext, Page, Request } from '@playwright/test';
import type { Happening } from '../../../browser/guarded.js';
import { answerNativePrompts, countTimers, PAGE_BINDING } from '../../../browser/page-script.js';
import { Settler, SHORT_TIMER_MS } from '../../../browser/settle.js';
import { callOf, type TargetSession } from '../../../browser/target-session.js';
import type { Host } from '../../../proof/scene.js';

/** Lets steps and checks run in an ordinary context. It observes as the guarded one does, and refuses nothing. */
export async function plainHost(context: BrowserContext, site: Host['site']): Promise<Host> {
  const log: Happening[] = [];
  const lost = new AbortController();
  const settlers = new WeakMap<Page, Settler>();
  const asides = new WeakSet<Page>();
  let openingAside = false;
  const isOwn = (url: string): boolean => URL.canParse(url) && site.origins.includes(new URL(url).origin);
  const about = (request: Request): { method: string; url: string; own: boolean; resource: string } => ({
    method: request.method(),
    url: request.url(),
    own: isOwn(request.url()),
    resource: request.resourceType(),
  });

  context.on('page', (page) => {
    if (openingAside) asides.add(page);
    settlers.set(page, new Settler(page, isOwn));
    page.on('crash', () => lost.abort());
    page.on('download', (download) => log.push({ type: 'download', name: download.suggestedFilename(), download }));
  });
  context.on('response', (response) =>
    log.push({ type: 'response', ...about(response.request()), status: response.status() }),
  );
  context.on('requestfailed', (request) => {
    const error = request.failure()?.errorText ?? 'failed';
    if (!error.includes('ERR_ABORTED')) log.push({ type: 'requestFailed', ...about(request), error });
  });
  context.on('console', (message) => {
    const counts = message.type() === 'error' && !message.location().url.endsWith('/favicon.ico');
    if (counts && !asides.has(message.page()!)) log.push({ type: 'consoleError', text: message.text() });
  });
  context.on('weberror', (event) => {
    const { name, message } = event.error();
    log.push({ type: 'consoleError', text: name ? `${name}: ${message}` : message });
  });
  await context.exposeBinding(PAGE_BINDING, ({ page }, what: unknown) => {
    if (typeof what !== 'string') settlers.get(page)?.newDocument();
  });
  await context.addInitScript(`${callOf(countTimers, SHORT_TIMER_MS)};${callOf(answerNativePrompts, PAGE_BINDING)}`);

  return {
    context,
    site,
    log,
    lost: lost.signal,
    act: (action) => action(),
    async settle(page) {
      const evaluate = (script: string): Promise<unknown> => page.evaluate(script).catch(() => undefined);
      return (await settlers.get(page)?.settle({ hasDialog: false, evaluate } as TargetSession)) ?? false;
    },
    async aside(use) {
      openingAside = true;
      const page = await context.newPage().finally(() => (openingAside = false));
      return use(page).finally(() => page.close());
    },
    isAside: (page) => asides.has(page),
  };
}
