import type { BrowserEvent } from '../browser/guarded.js';
import type { Attempt } from '../record/schema.js';

const MAX_LISTED = 30;

/** The errors among some events, in words. */
export function errorsIn(log: readonly BrowserEvent[]): Pick<Attempt, 'consoleErrors' | 'networkErrors'> {
  const listed = (lines: string[]): string[] => [...new Set(lines)].slice(0, MAX_LISTED);
  return {
    consoleErrors: listed(log.filter((event) => event.type === 'consoleError').map(({ text }) => text)),
    networkErrors: listed(
      log.flatMap((event) => {
        if (event.type === 'requestFailed') return `${event.method} ${event.url}: ${event.error}`;
        return event.type === 'response' && event.status >= 400 ? `${event.method} ${event.url}: ${event.status}` : [];
      }),
    ),
  };
}
