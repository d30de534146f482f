// Which requests a simulation has failed or is holding back, so that nothing takes them for the app's own doing.
import type { BrowserContext, ConsoleMessage, Request } from 'playwright';

export interface SimulatedEvent {
  type: 'simulated';
  method: string;
  url: string;
  /** Absent: it got no answer. */
  status?: number;
}

const failed = new WeakSet<Request>();
const failedUrls = new WeakMap<BrowserContext, Set<string>>();

export const heldRequests = new WeakSet<Request>();
export const offlineContexts = new WeakSet<BrowserContext>();

export function markFailed(context: BrowserContext, request: Request): void {
  failed.add(request);
  failedUrls.set(context, (failedUrls.get(context) ?? new Set<string>()).add(request.url()));
}

export function isSimulated(request: Request): boolean {
  return failed.has(request);
}

/** What to log in place of an answer or a failure that was simulated. Going offline also cuts off what is under way. */
export function simulatedEvent(context: BrowserContext, request: Request, status?: number): SimulatedEvent | undefined {
  const isOurs = isSimulated(request) || (status === undefined && offlineContexts.has(context));
  return isOurs ? { type: 'simulated', method: request.method(), url: request.url(), status } : undefined;
}

/** The browser's own console line about such a request. What the page logs about it is the page's. */
export function echoesSimulation(context: BrowserContext, message: ConsoleMessage): boolean {
  if (offlineContexts.has(context) && message.text().includes('ERR_INTERNET_DISCONNECTED')) return true;
  const isFailed = failedUrls.get(context)?.has(message.location().url) ?? false;
  return isFailed && message.text().startsWith('Failed to load resource');
}
