// Tells the values that a ticket states from those that an agent only saw, and finds what has taken their place.
import { escapeRegExp } from '../../escape-regexp.js';
import { PLACEHOLDER } from './variables.js';
import { tidy, wordsOf } from './words.js';

const NUMBER = /\d+(?:[.,:/'\u00a0\u202f-]\d+)*/g;
const MONTH =
  /\b(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|(?:octo|novem|decem)ber|oct|nov|dec)\b/gi;
const PIECE = new RegExp(`(${NUMBER.source}|${MONTH.source})`, 'gi');

/** By value, from 2. A number that is taken for stated can only fail, so a wrong guess here passes nothing. */
const NUMBER_WORDS = [
  'two both twice pair double zwei beide deux dos due twee dois',
  'three thrice drei trois tres tre drie três',
  'four vier quatre cuatro quattro quatro',
  'five fünf cinq cinco cinque vijf',
  'six sechs seis sei zes',
  'seven sieben sept siete sette zeven sete week',
  'eight acht huit ocho otto oito',
  'nine neun neuf nueve nove negen',
  'ten zehn dix diez dieci tien dez',
  'eleven elf onze undici',
  'twelve dozen zwölf douze doce dodici twaalf doze',
  ...'thirteen fourteen fifteen sixteen seventeen eighteen nineteen twenty'.split(' '),
];
const ROUND_NUMBERS = { thirty: 30, forty: 40, fifty: 50, sixty: 60, ninety: 90, hundred: 100, thousand: 1000 };

/** Without its marks and outer zeros, so that "1,200.50" and "1200.5" are one number. */
const digitsOf = (number: string): string =>
  number
    .replace(/([.,]\d?)0+$/, (all, kept: string) => (all.length > 3 ? all : kept))
    .replace(/[.,]0$/, '')
    .replace(/\D/g, '')
    .replace(/^0+/, '');
const groupsOf = (text: string): string[] =>
  (text.match(/\d+/g) ?? []).map((group) => group.replace(/^0+/, '')).filter(Boolean);

function statedNumbers(given: string): Set<string> {
  const words = new Set(wordsOf(given));
  return new Set([
    // Zero and one have too many spellings: none, empty, free, once, the only.
    '',
    '1',
    ...(given.match(NUMBER) ?? []).map(digitsOf),
    ...groupsOf(given),
    ...NUMBER_WORDS.flatMap((names, at) => (names.split(' ').some((name) => words.has(name)) ? String(at + 2) : [])),
    ...Object.entries(ROUND_NUMBERS).flatMap(([name, value]) => (words.has(name) ? String(value) : [])),
  ]);
}

/**
 * The parts of a stored literal that are not in `given`: its numbers and dates, or else all of it. In doubt, a part
 * counts as given.
 */
export function observedIn(literal: string, given: string): string[] {
  const own = literal.replace(PLACEHOLDER, ' ');
  const stated = statedNumbers(given);
  const isStated = (number: string): boolean => {
    const groups = groupsOf(number);
    // A ticket may spell a date's month, or leave out its year.
    const known = groups.filter((group) => stated.has(group)).length;
    return stated.has(digitsOf(number)) || known >= Math.min(groups.length, 2);
  };
  const hasStem = (word: string): boolean => given.toLowerCase().includes(word.toLowerCase().slice(0, 4));
  const numbers = own.match(NUMBER) ?? [];
  if (numbers.length > 0) {
    const observed = numbers.filter((number) => !isStated(number));
    const months = observed.length > 0 ? (own.match(MONTH) ?? []).filter((month) => !hasStem(month)) : [];
    return [...new Set([...observed, ...months])];
  }
  const words = wordsOf(own).filter((word) => word.length > 2 || /[^a-z]/.test(word));
  return own === literal && words.length > 0 && !words.some(hasStem) ? [literal] : [];
}

/** Any number that is written in the same way. */
function shapeOf(piece: string): string {
  if (!/^\d/.test(piece)) return '\\p{L}{3,9}';
  if (/[:/-]|\..*\./.test(piece)) return escapeRegExp(piece).replace(/\d+/g, '\\d+');
  const decimals = /[.,]\d\d?$/.exec(piece)?.[0];
  return `\\d+(?:[.,' \\u00a0\\u202f]\\d{3})*${decimals ? `\\${decimals[0] === '.' ? '.' : 'x2c'}\\d\\d?` : ''}`;
}

export interface Replacement {
  text: string;
  observed: string[];
}

/** Each place in the texts that reads as `literal` does, but for its observed numbers and months. */
export function replacementsIn(texts: string[], literal: string, observed: string[]): Replacement[] {
  const source = tidy(literal)
    .split(PIECE)
    .map((piece, at) => {
      if (at % 2 === 1) return observed.map(tidy).includes(piece) ? `(${shapeOf(piece)})` : escapeRegExp(piece);
      // "2 items" may become "1 item".
      return escapeRegExp(piece).replace(/^( \p{L}{2,}?)s?\b/u, '$1s?');
    })
    .join('');
  const pattern = new RegExp(`(?<![\\p{L}\\d])(?<!\\d[.,:])${source}(?![\\p{L}\\d]|[.,:]\\d)`, 'gu');
  const matches = texts.flatMap((text) => [...tidy(text).matchAll(pattern)]).filter((match) => match.length > 1);
  return [...new Map(matches.map(([text, ...parts]) => [text, { text, observed: parts }])).values()];
}
