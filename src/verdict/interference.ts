import type { BrowserEvent, Refusal } from '../browser/guarded.js';
import { UNAVAILABLE } from '../proof/checks/kind.js';
import type { MadeCheck } from '../proof/recording/transcript.js';
import type { Fault } from './evidence.js';

const DATA_RESOURCES = new Set(['document', 'fetch', 'xhr', 'script', 'stylesheet']);
const API_RESOURCES = new Set(['fetch', 'xhr']);

/** The event as a sign that the app could not serve a request just then. Its API may be on any host. */
export function outageIn(event: BrowserEvent): Fault | undefined {
  if (event.type === 'requestFailed' && event.own && DATA_RESOURCES.has(event.resource))
    return { cause: 'app', message: `${event.method} ${event.url} got no answer (${event.error}).` };
  if (event.type !== 'response' || !UNAVAILABLE.has(event.status)) return undefined;
  if (!(event.own ? DATA_RESOURCES : API_RESOURCES).has(event.resource)) return undefined;
  const meaning = event.status === 429 ? 'too many requests' : 'unavailable';
  return { cause: 'app', message: `${event.method} ${event.url} was answered with ${event.status} (${meaning}).` };
}

function remedyFor({ reason, method, needs, rule }: Refusal): string {
  if (reason !== 'write') return '';
  if (method === 'GET' && needs)
    return ` Its address reads as a change. If the ticket may make that, say so under ${needs}: in its front matter. If it only opens a page that asks first, add this line under guard.allow in .qa/config.yaml: ${rule}`;
  if (needs === 'changes')
    return ' It sends a form. If the ticket may change data, say what under changes: in its front matter.';
  if (needs === 'writes') return ` It sends a form. If the ticket may do that, add this line under its writes: ${rule}`;
  return ` If it only reads, add this line under guard.allow in .qa/config.yaml; if the page works without it, under guard.drop: ${rule}`;
}

/** The first event that keeps the page from behaving as it would for a user. */
export function interferenceIn(events: readonly BrowserEvent[]): Fault | undefined {
  for (const event of events) {
    if (event.type === 'refusal' && !event.harmless) {
      return { cause: 'guard', message: `The guard refused ${event.method} ${event.url}.${remedyFor(event)}` };
    }
    const outage = outageIn(event);
    if (outage) return outage;
  }
  return undefined;
}

/**
 * What may have caused a check's result in place of the app. A failure is in doubt after any interference. A check that
 * held is in doubt when it seeks absence on a page that was interfered with, or follows straight on a refused action:
 * "the order is still there" holds after a refused DELETE whatever the app would have done.
 */
export function interferenceWith({ result, marks }: MadeCheck, events: readonly BrowserEvent[]): Fault | undefined {
  const since = (mark: number): BrowserEvent[] => events.slice(mark, marks.now);
  if (result.outcome !== 'held') return interferenceIn(since(marks.start));
  if (result.absence) return interferenceIn(since(marks.page));
  if (marks.step === marks.page) return undefined;
  return interferenceIn(since(marks.step).filter((event) => event.type === 'refusal' && event.reason === 'write'));
}

/** Whether a check told anything about the app. */
export function counts(made: MadeCheck, events: readonly BrowserEvent[]): boolean {
  return made.result.outcome !== 'unknown' && !interferenceWith(made, events);
}
