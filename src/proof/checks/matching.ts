import { findWords, hasWords } from '../text/words.js';
import { ANY_PAGE, type AnyCheck, expectedOf } from './kind.js';

export function wordsExpected(check: AnyCheck): string {
  return `${check.exact ? 'exactly ' : ''}"${expectedOf(check)}"`;
}

/** Case counts, except that text which must be absent is not let through for being written in another. */
export function matchIn(text: string, check: AnyCheck): string | undefined {
  return findWords(text, expectedOf(check), { whole: check.exact, anyCase: check.not && !check.exact });
}

export function emptyExpectation(check: AnyCheck): string | undefined {
  return !check.exact && hasWords('', expectedOf(check)) ? ANY_PAGE : undefined;
}
