import { findWords, hasWords, plain, tidy } from '../text/words.js';
import { ANY_PAGE, type AnyCheck, expectedOf } from './kind.js';

export function wordsExpected(check: AnyCheck): string {
  return `${check.exact ? 'exactly ' : ''}"${expectedOf(check)}"`;
}

/** The number of a card, an account or a phone, in whatever groups. */
function findLongNumber(text: string, words: string): string | undefined {
  const digits = /^[\d -]+$/.test(words) ? words.replace(/\D/g, '') : '';
  if (digits.length < 9) return undefined;
  const grouped = new RegExp(`(?<!\\d)${digits.split('').join('[ -]?')}(?!\\d)`);
  return text
    .split('\n')
    .map((line) => tidy(plain(line)))
    .find((line) => grouped.test(line));
}

/** Case and the grouping of digits count, except that text which must be absent is not let through for differing in them. */
export function matchIn(text: string, check: AnyCheck): string | undefined {
  const [words, isLoose] = [expectedOf(check), check.not && !check.exact];
  const line = findWords(text, words, { whole: check.exact, anyCase: isLoose });
  return line ?? (isLoose ? findLongNumber(text, words) : undefined);
}

export function emptyExpectation(check: AnyCheck): string | undefined {
  return !check.exact && hasWords('', expectedOf(check)) ? ANY_PAGE : undefined;
}
