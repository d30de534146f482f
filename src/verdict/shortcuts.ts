import { isDeepStrictEqual } from 'node:util';
import type { Check } from '../proof/checks/check.js';
import { kindOf } from '../proof/checks/catalog.js';
import { describeExpectation } from '../proof/checks/describe.js';
import { expectedOf } from '../proof/checks/kind.js';
import type { MadeCheck } from '../proof/recording/transcript.js';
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

/**
 * Whether a withdrawn check only made way for a better one: it had not failed, or a later one expects the same, or it
 * guessed at wording that the criterion does not give. A number, or something that must not be, is never a mere guess.
 */
export function isReplaced(made: MadeCheck, all: readonly MadeCheck[], criterion: string): boolean {
  if (made.withdrawn === undefined) return false;
  const { check, result } = made;
  const later = all.filter(
    (one) => one.check.criterion === check.criterion && one.withdrawn === undefined && one.at > made.at,
  );
  if (later.length === 0) return false;
  if (result.outcome !== 'failed') return true;
  const expectation = (one: Check): string => describeExpectation(one).toLowerCase();
  const isMadeAgain = (one: MadeCheck): boolean =>
    expectation(one.check) === expectation(check) && one.afterSteps === made.afterSteps;
  // That one element is in line, or red, does not take back that another was measured and is not.
  const { readsContent, readsEvents } = kindOf(check);
  const isSameAim = ({ check: one }: MadeCheck): boolean =>
    isDeepStrictEqual([one.target, one.other], [check.target, check.other]);
  if (later.some((one) => isMadeAgain(one) && (readsContent || readsEvents || isSameAim(one)))) return true;
  const guess = expectedOf(check);
  const isGuess =
    kindOf(check).findsWords && !check.not && !/\d|\{\{/.test(guess) && !hasWords(criterion, guess, { anyCase: true });
  return isGuess === true && later.some(({ heldBefore }) => heldBefore === false);
}
