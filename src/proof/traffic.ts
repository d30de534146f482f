import type { BrowserContext, Page, Request, Response } from 'playwright';
import { isWorkerScript } from '../browser/settle.js';

/** Requests that stay open by design. */
const ENDLESS =
  /(^|[^a-z])(long-?poll(ing)?|poll(ing)?|socket\.io|sockjs|signalr|comet|sse|stream|subscribe|hmr)([^a-z]|$)/i;
const GIVEN_UP_MS = 60_000;
/** Chromium reports no end for the script of a shared worker, and nothing but its name tells it from another. */
const SCRIPT_GIVEN_UP_MS = 4000;

function pageOf(request: Request): Page | undefined {
  try {
    return request.frame().page();
  } catch {
    // A worker's request, or a popup's first, has no frame.
    return undefined;
  }
}

/** What a context's pages are waiting for, and how their documents and writes were answered. */
export class Traffic {
  /** Answers to writes. The reader empties it. */
  readonly answers: Response[] = [];
  readonly #open = new Map<Request, number>();
  readonly #statuses = new Map<string, number>();

  constructor(context: BrowserContext, origins: string[]) {
    const isOwn = (request: Request): boolean => origins.includes(new URL(request.url()).origin);
    context.on('request', (request) => {
      const url = new URL(request.url());
      const brings = /^(document|xhr|fetch|script)$/.test(request.resourceType()) && !isWorkerScript(request);
      if (brings && isOwn(request) && !ENDLESS.test(url.pathname + url.search)) this.#open.set(request, Date.now());
    });
    context.on('response', (response) => {
      const request = response.request();
      if (request.method() !== 'GET' && isOwn(request)) this.answers.push(response);
      if (/event-stream|ndjson/.test(response.headers()['content-type'] ?? '')) this.#open.delete(request);
      if (request.isNavigationRequest()) this.#statuses.set(response.url().split('#')[0]!, response.status());
    });
    context.on('requestfinished', (request) => this.#open.delete(request));
    context.on('requestfailed', (request) => this.#open.delete(request));
  }

  /** A page has a new document, and Chromium does not always say that the old one's requests ended. */
  forgetBefore(page: Page, time: number): void {
    for (const [request, began] of this.#open) if (began < time && pageOf(request) === page) this.#open.delete(request);
  }

  /** The requests that a page has waited on for at least `ms`. */
  pending(page: Page, ms = 0): Request[] {
    return [...this.#open].flatMap(([request, began]) => {
      const [age, limit] = [Date.now() - began, request.resourceType() === 'script' ? SCRIPT_GIVEN_UP_MS : GIVEN_UP_MS];
      return age >= ms && age < limit && pageOf(request) === page ? request : [];
    });
  }

  /** The HTTP status with which the page's address was last loaded. */
  statusOf(page: Page): number | undefined {
    return this.#statuses.get(page.url().split('#')[0]!);
  }
}
