import type { BrowserEvent } from '../../browser/guarded.js';

const MAX_NOTICES = 12;

function noticeOf(event: BrowserEvent): string | undefined {
  switch (event.type) {
    case 'refusal':
      if (event.harmless) return undefined;
      return `Refused by the guard (${event.reason}): ${event.method} ${event.url}. It did not reach the app; do not try another way. What depends on it is blocked, not failed.`;
    case 'write':
      return `Changed data: ${event.method} ${event.url}`;
    case 'response':
      return event.own && event.status >= 400 && !event.url.endsWith('/favicon.ico')
        ? `HTTP ${event.status}: ${event.method} ${event.url}`
        : undefined;
    case 'requestFailed':
      return event.own ? `No answer (${event.error}): ${event.method} ${event.url}` : undefined;
    case 'simulated':
      return `Simulated: ${event.method} ${event.url} got ${event.status ?? 'no answer'}.`;
    case 'consoleError':
      return `Console error: ${event.text.slice(0, 300)}`;
    case 'asked':
      return `The page asked for ${event.what}.`;
    case 'download':
      return `Downloaded ${JSON.stringify(event.name)}.`;
    case 'refresh':
    case 'allowed':
      return undefined;
  }
}

/** The browser logs this for every image or font that it cannot get, on every page, and does not say which. */
const isFailedLoad = (event: BrowserEvent): boolean =>
  event.type === 'consoleError' && event.text.startsWith('Failed to load resource');

/** What happened beside the page since the place `from` in the log, refusals first. */
export function noticesOf(log: readonly BrowserEvent[], from: number): string[] {
  const firstFailedLoad = log.find(isFailedLoad);
  const ordered = log
    .slice(from)
    .filter((event) => !isFailedLoad(event) || event === firstFailedLoad)
    .sort((a, b) => Number(b.type === 'refusal') - Number(a.type === 'refusal'));
  const notices = [...new Set(ordered.flatMap((event) => noticeOf(event) ?? []))];
  if (notices.length <= MAX_NOTICES) return notices;
  return [...notices.slice(0, MAX_NOTICES), `… and ${notices.length - MAX_NOTICES} more.`];
}
