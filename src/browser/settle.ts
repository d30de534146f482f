import { setTimeout as sleep } from 'node:timers/promises';
import type { Page, Request } from 'playwright';
import { bounded } from './bounded.js';
import { callOf, type TargetSession } from './target-session.js';

export const SHORT_TIMER_MS = 500;
const QUIET_MS = 25;
/** How long a page may go on changing, and how long in all where it waits for the network. */
const RESTLESS_MS = 1000;
const LIMIT_MS = 3000;

/** Runs in the page. Inline styles are left out, as scripts animate by them. */
function quietInPage(quietMs: number, limitMs: number, shortMs: number): Promise<boolean> {
  const start = performance.now();
  let busyAt = start;
  const observer = new MutationObserver((records) => {
    if (records.some(({ attributeName }) => attributeName !== 'style')) busyAt = performance.now();
  });
  observer.observe(document, { subtree: true, childList: true, attributes: true, characterData: true });
  const isEnding = (animation: Animation): boolean =>
    animation.playState === 'running' && Number(animation.effect?.getComputedTiming().endTime) <= shortMs;

  return new Promise((resolve) => {
    const timer = setInterval(() => {
      const now = performance.now();
      const timers = (window as unknown as { __qaTimers?: number }).__qaTimers;
      if (timers || document.readyState === 'loading' || document.getAnimations().some(isEnding)) busyAt = now;
      if (now - busyAt < quietMs && now - start < limitMs) return;
      clearInterval(timer);
      observer.disconnect();
      resolve(now - busyAt >= quietMs);
    }, 5);
  });
}

/** Follows one page's requests, to tell when it has finished answering an action. */
export class Settler {
  readonly #inFlight = new Map<Request, number>();
  #lastEventAt = 0;

  constructor(
    private readonly page: Page,
    isOwn: (url: string) => boolean,
  ) {
    page.on('request', (request) => {
      const type = request.resourceType();
      if (!(isOwn(request.url()) ? /^(document|fetch|xhr|script|stylesheet)$/ : /^(script|stylesheet)$/).test(type))
        return;
      this.#inFlight.set(request, (this.#lastEventAt = performance.now()));
    });
    const done = (request: Request): void => {
      if (this.#inFlight.delete(request)) this.#lastEventAt = performance.now();
    };
    page.on('requestfinished', done).on('requestfailed', done);
    page.on('response', (response) => {
      if (/event-stream|ndjson/.test(response.headers()['content-type'] ?? '')) done(response.request());
    });
  }

  /** A request that its document left behind may never be reported as ended. */
  newDocument(): void {
    for (const request of this.#inFlight.keys())
      if (/^(fetch|xhr)$/.test(request.resourceType())) this.#inFlight.delete(request);
  }

  async settle(session: TargetSession): Promise<boolean> {
    const deadline = performance.now() + LIMIT_MS;
    let patience = RESTLESS_MS;
    while (performance.now() < deadline && patience > 0 && !this.page.isClosed() && !session.hasDialog) {
      const start = performance.now();
      if (this.#isWaiting(start)) {
        await sleep(5);
        continue;
      }
      const script = callOf(quietInPage, QUIET_MS, patience, SHORT_TIMER_MS);
      const quiet = await bounded(session.evaluate<boolean>(script), deadline - start);
      if (quiet && this.#lastEventAt < start) return true;
      // No answer means that the document was replaced meanwhile.
      if (quiet === undefined) await sleep(5);
      else patience -= performance.now() - start;
    }
    return false;
  }

  /** A request that has been open for longer than anyone would wait is a long poll. */
  #isWaiting(now: number): boolean {
    return [...this.#inFlight.values()].some((since) => now - since < LIMIT_MS + QUIET_MS);
  }
}
