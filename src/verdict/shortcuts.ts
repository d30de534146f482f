import type { Check } from '../proof/checks/check.js';
import type { Entry } from '../proof/recording/entry.js';
import { textsOf } from '../proof/text/variables.js';
import { hasWords } from '../proof/text/words.js';

const ASKS_FOR_RELOAD =
  /\b(after|surviv(es?|ing)|across) (an? |the )?(full |hard )?(page |browser )?(reload|refresh)|\bpage (is|has been) (reloaded|refreshed)/i;

/** Whether a criterion is about the page after a reload, and these steps changed data and did not load it again. */
export function skipsReload(criterion: string, steps: Entry[]): boolean {
  const lastWrite = steps.findLastIndex((entry) => 'step' in entry && entry.wrote);
  if (lastWrite < 0 || !ASKS_FOR_RELOAD.test(criterion)) return false;
  // The app may have a "Refresh" button of its own.
  const reloads = (entry: Entry): boolean =>
    'step' in entry && (entry.step.action === 'goto' || /reload|refresh/i.test(textsOf(entry.step).join(' ')));
  return !steps.slice(lastWrite).some(reloads);
}

/**
 * A value that the criterion states, which a failed and withdrawn check expected and no standing check does. A mistyped
 * or misaimed check is made again with that value, so this one was given up for its result.
 */
export function abandonedValue(
  criterion: string,
  withdrawn: Check[],
  standing: Check[],
  fill: (text: string) => string,
): string | undefined {
  const has = (text: string, value: string): boolean => hasWords(fill(text), value, { anyCase: true });
  // Another kind of check may say the same in other terms: a count of 0 as `not visible`, a text as a locator's name.
  const isKept = (value: string): boolean =>
    standing.some((check) => textsOf(check).some((text) => has(text, value)) || (value === '0' && check.not));
  return withdrawn
    .flatMap(({ expected }) => expected ?? [])
    .map(fill)
    .find((value) => /[\p{L}\p{N}]/u.test(value) && has(criterion, value) && !isKept(value));
}
