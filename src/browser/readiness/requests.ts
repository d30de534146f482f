import { EventEmitter } from 'node:events';
import type { BrowserContext, Page, Request } from 'playwright';
import { orUndefined } from '../../or-undefined.js';
import { heldRequests } from '../simulated.js';

const GIVEN_UP_MS = 60_000;
/** Chromium reports no end for the script of a shared worker, and nothing but its name tells it from another. */
const SCRIPT_GIVEN_UP_MS = 4000;

/** A request that may still change what its page shows. */
export interface OpenRequest {
  request: Request;
  page: Page | undefined;
  /** It brings a document or data, as against a script or a style sheet. */
  isData: boolean;
  since: number;
  /** Set once its headers have come. A body that the page streams or never reads does not finish. */
  answer?: { at: number; status: number };
}

/** A worker's request, or a popup's first, has no frame. */
export function pageOf(request: Request): Page | undefined {
  return orUndefined(() => request.frame().page());
}

/** The one account of what a context's pages are waiting for. Steps, checks and logins all ask it. */
export class Requests extends EventEmitter<{ change: [OpenRequest, 'began' | 'ended'] }> {
  readonly #open = new Map<Request, OpenRequest>();
  readonly #streams = new Set<Request>();
  readonly #statuses = new Map<string, number>();

  constructor(context: BrowserContext) {
    super();
    this.setMaxListeners(0);
    context.on('request', (request) => {
      const type = request.resourceType();
      const isData = /^(document|xhr|fetch)$/.test(type);
      const isWorker = type === 'script' && /worker/i.test(new URL(request.url()).pathname);
      if (!isData && (isWorker || !/^(script|stylesheet)$/.test(type))) return;
      const open = { request, page: pageOf(request), isData, since: Date.now() };
      this.#open.set(request, open);
      this.emit('change', open, 'began');
    });
    context.on('response', (response) => {
      const [request, status] = [response.request(), response.status()];
      const open = this.#open.get(request);
      if (open) open.answer = { at: Date.now(), status };
      if (/event-stream|ndjson/.test(response.headers()['content-type'] ?? '')) {
        this.#end(request);
        if (open) this.#streams.add(request);
      }
      if (request.isNavigationRequest()) this.#statuses.set(response.url().split('#')[0]!, status);
    });
    context.on('requestfinished', (request) => this.#end(request));
    context.on('requestfailed', (request) => this.#end(request));
    context.on('page', (page) => this.#forgetWithDocument(page));
  }

  openIn(page: Page): OpenRequest[] {
    const now = Date.now();
    for (const { request, isData, since } of this.#open.values()) {
      if (now - since >= (isData ? GIVEN_UP_MS : SCRIPT_GIVEN_UP_MS)) this.#open.delete(request);
    }
    return [...this.#open.values()].filter((open) => open.page === page && !heldRequests.has(open.request));
  }

  /** Fetches whose answers are still being streamed. No one waits for their end, but they may be bringing content. */
  streamsIn(page: Page): Request[] {
    return [...this.#streams].filter((request) => pageOf(request) === page);
  }

  /** The HTTP status with which the page's address was last loaded. */
  statusOf(page: Page): number | undefined {
    return this.#statuses.get(page.url().split('#')[0]!);
  }

  #end(request: Request): void {
    this.#streams.delete(request);
    const open = this.#open.get(request);
    if (open && this.#open.delete(request)) this.emit('change', open, 'ended');
  }

  /** Chromium does not always say that the requests of a document ended when it was left. */
  #forgetWithDocument(page: Page): void {
    let leftBehind: OpenRequest[] = [];
    page.on('response', (response) => {
      const request = response.request();
      if (!request.isNavigationRequest() || request.frame() !== page.mainFrame()) return;
      for (const stream of this.streamsIn(page)) this.#streams.delete(stream);
      leftBehind = this.openIn(page).filter((open) => open.request !== request);
    });
    page.on('domcontentloaded', () => {
      for (const { request } of leftBehind.splice(0)) this.#end(request);
    });
  }
}
