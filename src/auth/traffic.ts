import type { Page, Request, Response } from 'playwright';

const CARRIES_CONTENT = new Set(['document', 'script', 'xhr', 'fetch']);
/** The script of a shared worker is never reported as loaded. */
const SCRIPT_MS = 5000;

/** Watches what a page asks of the app, to tell a page that is slow or broken from one that has had its answer. */
export class Traffic {
  /** The latest sign that the app is down. */
  trouble?: string;
  /** The status of the latest document of the main frame. */
  status = 0;
  /** Whether the app answered a request with 401. */
  unauthorized = false;
  /** The URLs that the main frame set out for, redirects included. */
  readonly route: string[] = [];
  private readonly pending = new Map<Request, number>();
  readonly stop: () => void;

  constructor(page: Page, counts: (url: string) => boolean) {
    const matters = (request: Request): boolean => CARRIES_CONTENT.has(request.resourceType()) && counts(request.url());
    const isMain = (request: Request): boolean => request.isNavigationRequest() && request.frame() === page.mainFrame();
    const started = (request: Request): void => {
      if (isMain(request)) this.route.push(request.url());
      if (matters(request)) this.pending.set(request, Date.now());
    };
    const answered = (response: Response): void => {
      const [request, status] = [response.request(), response.status()];
      if (isMain(request)) {
        this.status = status;
        // What the previous document had asked for is never answered.
        for (const other of this.pending.keys()) if (other !== request) this.pending.delete(other);
      }
      if (!matters(request)) return;
      // A page need not read the body of an error, and then the request never finishes.
      if (status >= 400) this.pending.delete(request);
      if (status === 401) this.unauthorized = true;
      if (status >= 500 || status === 429) this.trouble = `${pathOf(request)} answered ${status}`;
    };
    const finished = (request: Request): void => void this.pending.delete(request);
    const failed = (request: Request): void => {
      this.pending.delete(request);
      const error = request.failure()?.errorText ?? '';
      if (matters(request) && !/ABORTED|BLOCKED|ERR_FAILED/.test(error)) this.trouble = `${pathOf(request)}: ${error}`;
    };
    page.on('request', started).on('response', answered).on('requestfinished', finished).on('requestfailed', failed);
    this.stop = () => {
      page.off('request', started).off('response', answered);
      page.off('requestfinished', finished).off('requestfailed', failed);
    };
  }

  /** The URL of a request that has no answer yet. */
  get awaited(): string | undefined {
    const [request] =
      [...this.pending].find(([each, since]) => each.resourceType() !== 'script' || Date.now() - since < SCRIPT_MS) ??
      [];
    return request && pathOf(request);
  }

  /** Whether an answer is still to come that could turn the login down. */
  get awaitsData(): boolean {
    return [...this.pending.keys()].some((request) => request.resourceType() !== 'script');
  }
}

/** Without the query, which may hold a token. */
const pathOf = (request: Request): string => request.url().replace(/[?#].*/s, '');
