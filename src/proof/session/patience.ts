import type { BrowserContext, Page, Request } from 'playwright';
import { pageOf } from '../../browser/readiness/requests.js';

/** Work that nothing announces, such as decoding a picture, is given this long. */
const IDLE_MS = 1000;

/** Tells when it is no use for a check to wait any longer. */
export class Patience {
  #since = Date.now();
  #lastAnswerAt = 0;
  /** Every open request, to any origin and of any type, as each may still change a page. */
  readonly #open = new Set<Request>();
  readonly #withSockets = new WeakSet<Page>();

  constructor(private readonly checkMs: number) {}

  follow(context: BrowserContext): void {
    const end = (request: Request): void => {
      if (this.#open.delete(request)) this.#lastAnswerAt = Date.now();
    };
    const follow = (page: Page): void => void page.on('websocket', () => this.#withSockets.add(page));
    context.on('request', (request) => this.#open.add(request));
    context.on('requestfinished', end).on('requestfailed', end).on('page', follow);
    context.pages().forEach(follow);
  }

  /** A step has ended, or the page has just brought what a check waited for. Checks share the wait from now. */
  restart(): void {
    this.#since = Date.now();
  }

  get isSpent(): boolean {
    return Date.now() - this.#since >= this.checkMs;
  }

  /** Whether another tab, a worker or a socket may tell the page something at any time. */
  hasCompany(page: Page): boolean {
    return page.context().pages().length > 1 || page.workers().length > 0 || this.#withSockets.has(page);
  }

  /** Whether nothing is under way that could change the page within a check's time. A looping animation may be a spinner. */
  async isStill(page: Page, { despiteLoops = false } = {}): Promise<boolean> {
    if (Date.now() - Math.max(this.#since, this.#lastAnswerAt) < IDLE_MS) return false;
    return (await this.#idleMs(page, this.checkMs, despiteLoops)) >= IDLE_MS;
  }

  /** Whether nothing has stirred since the last step let the page settle, and nothing will within `withinMs`. */
  async isAsStepLeftIt(page: Page, withinMs: number): Promise<boolean> {
    const idleMs = await this.#idleMs(page, withinMs, true);
    return this.#lastAnswerAt < this.#since && idleMs > Date.now() - this.#since;
  }

  async #idleMs(page: Page, withinMs: number, despiteLoops: boolean): Promise<number> {
    if (this.hasCompany(page) || [...this.#open].some((request) => (pageOf(request) ?? page) === page)) return 0;
    const idle = page
      .frames()
      .map((frame) => frame.evaluate((asked) => window.__qaIdleMs?.(...asked) ?? 0, [withinMs, despiteLoops] as const));
    return Math.min(...(await Promise.all(idle)));
  }
}
