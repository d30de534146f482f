import type { Page, Request, Response } from 'playwright';
import type { OpenRequest, Requests } from '../../browser/readiness/requests.js';

const CARRIES_CONTENT = new Set(['document', 'script', 'xhr', 'fetch']);

/** How the loading of a page went, to tell one that is slow or broken from one that has had its answer. */
export class PageLoad {
  /** The latest sign that the app is down. */
  trouble?: string;
  /** The status of the latest document of the main frame. */
  status = 0;
  /** Whether the app answered a request with 401. */
  unauthorized = false;
  /** The URLs that the main frame set out for, redirects included. */
  readonly route: string[] = [];

  readonly stop: () => void;

  constructor(
    private readonly requests: Requests,
    private readonly page: Page,
    private readonly counts: (url: string) => boolean,
  ) {
    const matters = (request: Request): boolean => CARRIES_CONTENT.has(request.resourceType()) && counts(request.url());
    const isMain = (request: Request): boolean => request.isNavigationRequest() && request.frame() === page.mainFrame();
    const started = (request: Request): void => {
      if (isMain(request)) this.route.push(request.url());
    };
    const answered = (response: Response): void => {
      const [request, status] = [response.request(), response.status()];
      if (isMain(request)) this.status = status;
      if (!matters(request)) return;

      if (status === 401) this.unauthorized = true;
      if (status >= 500 || status === 429) this.trouble = `${pathOf(request)} answered ${status}`;
    };
    const failed = (request: Request): void => {
      const error = request.failure()?.errorText ?? '';
      if (matters(request) && !/ABORTED|BLOCKED|ERR_FAILED/.test(error)) this.trouble = `${pathOf(request)}: ${error}`;
    };
    page.on('request', started).on('response', answered).on('requestfailed', failed);
    this.stop = () => void page.off('request', started).off('response', answered).off('requestfailed', failed);
  }

  /** The URL of a request that has no answer yet. */
  get awaited(): string | undefined {
    const [open] = this.unanswered;
    return open && pathOf(open.request);
  }

  /** Whether an answer is still to come that could turn the login down. */
  get awaitsData(): boolean {
    return this.unanswered.some(({ isData }) => isData);
  }

  /** A page need not read the body of an error, and then the request never finishes. */
  private get unanswered(): OpenRequest[] {
    const open = this.requests.openIn(this.page);
    return open.filter(({ request, answer }) => this.counts(request.url()) && (answer?.status ?? 0) < 400);
  }
}

/** Without the query, which may hold a token. */
const pathOf = (request: Request): string => request.url().replace(/[?#].*/s, '');
