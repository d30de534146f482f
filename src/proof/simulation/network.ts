import type { BrowserContext, Request, Route } from 'playwright';
import { heldRequests, markFailed, offlineContexts } from '../../browser/simulated.js';
import { fitsRequest } from '../text/urls.js';
import type { Simulated } from './schema.js';

type Trouble = Pick<Simulated, 'status' | 'delay'>;

/**
 * Takes requests away from one context's pages. It sees them before the guard does, so a write that it fails never
 * leaves the browser, and one that it only delays still has to pass the guard.
 */
export class Network {
  readonly held = new Map<Request, { ms: number; release: () => void }>();
  readonly #troubles = new Map<string, Trouble>();
  #isRouting = false;
  #isDropping = false;

  constructor(
    private readonly context: BrowserContext,
    private readonly site: { baseUrl: string; origins: string[] },
  ) {}

  async setOffline(offline: boolean): Promise<void> {
    if (offline) await this.#route();
    offlineContexts[offline ? 'add' : 'delete'](this.context);
    await this.context.setOffline(offline);
  }

  /** `pattern` is as in a `request` check, such as "GET /api/orders*". */
  async trouble(pattern: string, trouble: Trouble): Promise<void> {
    this.#troubles.delete(pattern);
    this.#troubles.set(pattern, trouble);
    await this.#route();
  }

  elapse(ms: number): void {
    for (const one of this.held.values()) if ((one.ms -= ms) <= 0) one.release();
  }

  /** What is held back goes on its way, unless it is to be dropped. */
  async reset(drop: boolean): Promise<void> {
    this.#isDropping = drop;
    this.#troubles.clear();
    if (offlineContexts.has(this.context)) await this.setOffline(false);
    this.elapse(Infinity);
  }

  /** The route stays once it is there, as taking it out would send on whatever it is still deciding about. */
  async #route(): Promise<void> {
    if (this.#isRouting) return;
    this.#isRouting = true;
    // The page may have given the request up meanwhile.
    await this.context.route('**/*', (route) => this.#handle(route).catch(() => undefined));
  }

  async #handle(route: Route): Promise<void> {
    const request = route.request();
    const trouble = this.#troubleFor(request);
    if (trouble?.delay && !offlineContexts.has(this.context)) {
      await this.#hold(request, trouble.delay * 1000);
      if (this.#isDropping) return route.abort('aborted');
    }
    const isOffline = offlineContexts.has(this.context);
    if (!isOffline && (!trouble || (trouble.delay && !trouble.status))) return route.fallback();
    markFailed(this.context, request);
    if (isOffline || !trouble?.status) return route.abort(isOffline ? 'internetdisconnected' : 'connectionfailed');
    // An exported spec has no schema to refuse a success.
    return route.fulfill({ status: Math.max(400, trouble.status), contentType: 'application/json', body: '{}' });
  }

  async #hold(request: Request, ms: number): Promise<void> {
    heldRequests.add(request);
    await new Promise<void>((release) => this.held.set(request, { ms, release }));
    this.held.delete(request);
    heldRequests.delete(request);
  }

  /** A page's own document is left alone: in its place there would be nothing of the app to check. */
  #troubleFor(request: Request): Trouble | undefined {
    if (request.isNavigationRequest()) return undefined;
    const fits = (pattern: string): boolean => fitsRequest(pattern, request.method(), request.url(), this.site);
    return [...this.#troubles].findLast(([pattern]) => fits(pattern))?.[1];
  }
}
