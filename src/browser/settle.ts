import { setTimeout as sleep } from 'node:timers/promises';
import type { Page, Request } from 'playwright';
import { bounded } from './bounded.js';
import { callOf, type TargetSession } from './target-session.js';

export const SHORT_TIMER_MS = 500;
const QUIET_MS = 25;
/** How long a page may go on changing, and how long in all where it waits for the network. */
const RESTLESS_MS = 1000;
const LIMIT_MS = 3000;
/** A fetch whose body the page streams or never reads is not reported as finished. */
const BODY_MS = 200;
/** A URL that is asked for more often than this during one wait is being polled. */
const MAX_REPEATS = 2;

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

/** Chromium reports no end for the script of a shared worker, and nothing but its name tells it from another. */
export const isWorkerScript = (request: Request): boolean =>
  request.resourceType() === 'script' && /worker/i.test(new URL(request.url()).pathname);

const isFetch = (request: Request): boolean => /^(fetch|xhr)$/.test(request.resourceType());

/** Follows one page's requests, to tell when it has finished answering an action. */
export class Settler {
  /** Each open request, and until when it is worth waiting for. After that it is a long poll or a stream. */
  readonly #awaited = new Map<Request, number>();
  #lastEventAt = 0;
  #repeats?: Map<string, number>;

  constructor(
    private readonly page: Page,
    isOwn: (url: string) => boolean,
  ) {
    page.on('request', (request) => {
      const shapesPage = isOwn(request.url()) ? /^(document|fetch|xhr|script|stylesheet)$/ : /^(script|stylesheet)$/;
      if (!shapesPage.test(request.resourceType()) || isWorkerScript(request) || this.#isPoll(request)) return;
      this.#lastEventAt = performance.now();
      this.#awaited.set(request, this.#lastEventAt + LIMIT_MS + QUIET_MS);
    });
    page.on('response', (response) => {
      const request = response.request();
      if (isFetch(request) && this.#awaited.has(request)) this.#awaited.set(request, performance.now() + BODY_MS);
    });
    const done = (request: Request): void => {
      if (this.#awaited.delete(request)) this.#lastEventAt = performance.now();
    };
    page.on('requestfinished', done).on('requestfailed', done);
  }

  /** A request that its document left behind may never be reported as ended. */
  newDocument(): void {
    for (const request of this.#awaited.keys()) if (isFetch(request)) this.#awaited.delete(request);
  }

  async settle(session: TargetSession): Promise<boolean> {
    this.#repeats = new Map();
    return this.#waitForQuiet(session).finally(() => (this.#repeats = undefined));
  }

  async #waitForQuiet(session: TargetSession): Promise<boolean> {
    const deadline = performance.now() + LIMIT_MS;
    let patience = RESTLESS_MS;
    while (performance.now() < deadline && patience > 0 && !this.page.isClosed() && !session.hasDialog) {
      const start = performance.now();
      for (const [request, until] of this.#awaited) if (until < start) this.#awaited.delete(request);
      if (this.#awaited.size > 0) {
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

  #isPoll(request: Request): boolean {
    const key = `${request.url()} ${request.postData()?.slice(0, 500)}`.replace(/\d{10,}/g, '');
    const count = (this.#repeats?.get(key) ?? 0) + 1;
    this.#repeats?.set(key, count);
    return count > MAX_REPEATS;
  }
}
