import type { BrowserContext, Page, Request, Response } from 'playwright';
import { pageOf } from './readiness/requests.js';
import { ignore } from './bounded.js';
import type { BrowserEvent } from './guarded.js';
import type { BrowserLog } from './browser-log.js';
import { echoesSimulation, simulatedEvent } from './simulated.js';

/** Marks the answer that the guard gives in the server's place. */
export const REFUSED_HEADER = 'x-qa-refused';

/** What browsers and HTTP libraries say when a request is stopped, and for how long after a refusal it is an echo. */
const ECHO = /Failed to fetch|Network ?Error|ERR_FAILED|Unknown Error/i;
const ECHO_MS = 2000;
const NO_FAULT = /ERR_BLOCKED_BY_CLIENT|ERR_ABORTED/;

const responses = new WeakMap<BrowserEvent, Response>();

/** The answer that an entry of a log tells of, if a script asked for it. */
export const responseOf = (event: BrowserEvent): Response | undefined => responses.get(event);

/** Logs what a context's pages meet, in a run and in an exported spec alike. */
export function observe(
  context: BrowserContext,
  browserLog: Pick<BrowserLog, 'add' | 'lastRefusalAt'>,
  { isOwn, isInternal }: { isOwn: (url: string) => boolean; isInternal: (page: Page) => boolean },
): void {
  const log = (page: Page | null | undefined, entry: BrowserEvent): void => {
    if (!page || !isInternal(page)) browserLog.add(entry);
  };
  const describe = (request: Request): { method: string; url: string; own: boolean; resource: string } => ({
    method: request.method(),
    url: request.url(),
    own: isOwn(request.url()),
    resource: request.resourceType(),
  });
  const logError = (page: Page | null, text: string): void => {
    const isEcho =
      text.includes('ERR_BLOCKED_BY_CLIENT') ||
      (ECHO.test(text) && performance.now() - browserLog.lastRefusalAt < ECHO_MS);
    if (!isEcho) log(page, { type: 'consoleError', text });
  };

  context.on('response', (response) => {
    if (REFUSED_HEADER in response.headers()) return;
    const simulated = simulatedEvent(context, response.request(), response.status());
    if (simulated) return log(pageOf(response.request()), simulated);
    const event = { type: 'response', ...describe(response.request()), status: response.status() } as const;
    if (/^(fetch|xhr)$/.test(event.resource)) responses.set(event, response);
    log(pageOf(response.request()), event);
  });
  context.on('requestfailed', (request) => {
    const simulated = simulatedEvent(context, request);
    if (simulated) return log(pageOf(request), simulated);
    const error = request.failure()?.errorText ?? 'failed';
    const isEcho = ECHO.test(error) && performance.now() - browserLog.lastRefusalAt < ECHO_MS;
    if (!NO_FAULT.test(error) && !isEcho) log(pageOf(request), { type: 'requestFailed', ...describe(request), error });
  });
  context.on('console', (message) => {
    if (echoesSimulation(context, message)) return;
    // A full browser asks for an icon that the page never named.
    if (message.type() === 'error' && !message.location().url.endsWith('/favicon.ico'))
      logError(message.page(), message.text());
  });
  context.on('weberror', (event) => {
    const { name, message } = event.error();
    logError(event.page(), name ? `${name}: ${message}` : message);
  });
  context.on('page', (page) => {
    page.on('download', (download) => log(page, { type: 'download', name: download.suggestedFilename(), download }));
  });
}

/** Answers the dialogs that nobody else will. */
export function answerDialogs(context: BrowserContext, log: BrowserLog, isInternal: (page: Page) => boolean): void {
  // Playwright dismisses a dialog by itself only while nobody listens, and this is a listener.
  context.on('dialog', (dialog) => {
    const page = dialog.page();
    if (dialog.type() === 'beforeunload') {
      if (!page || !isInternal(page)) log.add({ type: 'asked', what: 'beforeunload' });
      dialog.accept().catch(ignore);
    } else if ((page && isInternal(page)) || listenersOn(context) + listenersOn(page) === 1) {
      dialog.dismiss().catch(ignore);
    }
  });
}

/** Playwright's objects are event emitters, though their types do not say so. */
function listenersOn(emitter: BrowserContext | Page | null): number {
  return (emitter as unknown as NodeJS.EventEmitter | null)?.listenerCount('dialog') ?? 0;
}
