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

/** An amount, with or without its thousands marks and a fraction of nothing. */
function findAmount(text: string, words: string): string | undefined {
  const bare = (one: string): string =>
    one.replace(/(?<=\d)[.,]00(?![.,]?\d)/g, '').replace(/(?<=\d)[.,'\u00a0\u202f](?=\d{3}(?!\d))/g, '');
  if (!/\p{Sc}\s?\d|\d\s?\p{Sc}|\d{4}/u.test(bare(words))) return undefined;
  const line = text.split('\n').find((one) => /\d/.test(one) && hasWords(bare(one), bare(words), { anyCase: true }));
  return line && tidy(line);
}

/** Case and the spelling of numbers count, except that text which must be absent is not let through for differing in them. */
export function matchIn(text: string, check: AnyCheck): string | undefined {
  const [words, isLoose] = [expectedOf(check), check.not && !check.exact];
  const line = findWords(text, words, { whole: check.exact, anyCase: isLoose });
  return line ?? (isLoose ? (findLongNumber(text, words) ?? findAmount(text, words)) : undefined);
}

export function emptyExpectation(check: AnyCheck): string | undefined {
  return !check.exact && hasWords('', expectedOf(check)) ? ANY_PAGE : undefined;
}
