import type { Happening } from '../browser/guarded.js';
import type { Check } from '../proof/check.js';
import { isAbsence } from '../proof/kinds/catalog.js';

export interface Interference {
  cause: 'guard' | 'app';
  message: string;
}

const DATA_RESOURCES = new Set(['document', 'fetch', 'xhr', 'script', 'stylesheet']);

/** The first happening that keeps the page from behaving as it would for a user. */
export function interferenceIn(log: readonly Happening[]): Interference | undefined {
  for (const happening of log) {
    if (happening.type === 'refusal' && !happening.harmless) {
      const remedy =
        happening.reason === 'write'
          ? ` If it only reads, add this line under guard.allow in .qa/config.yaml; if the page works without it, under guard.drop: ${happening.rule}`
          : '';
      return { cause: 'guard', message: `The guard refused ${happening.method} ${happening.url}.${remedy}` };
    }
    if (happening.type === 'requestFailed' && happening.own && DATA_RESOURCES.has(happening.resource)) {
      return { cause: 'app', message: `${happening.method} ${happening.url} got no answer (${happening.error}).` };
    }
  }
  return undefined;
}

/**
 * What may have caused a check's result in place of the app. A failure is in doubt after any interference. A check that
 * held is in doubt when it seeks absence on a page that was interfered with, or follows straight on a refused action:
 * "the order is still there" holds after a refused DELETE whatever the app would have done.
 */
export function interferenceWith(
  check: Check,
  held: boolean,
  log: readonly Happening[],
  marks: { start: number; page: number; step: number },
): Interference | undefined {
  if (!held) return interferenceIn(log.slice(marks.start));
  if (isAbsence(check)) return interferenceIn(log.slice(marks.page));
  if (marks.step === marks.page) return undefined;
  return interferenceIn(log.slice(marks.step).filter((event) => event.type === 'refusal' && event.reason === 'write'));
}
