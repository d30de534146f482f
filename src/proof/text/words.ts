import { cached } from '../../cached.js';
import { escapeRegExp } from '../../escape-regexp.js';

/** In page text: a gap that the layout makes between two inline boxes. It ends a word, and may stand for a space. */
export const GAP = '\u2063';

/** Letters of scripts that put spaces between words. */
export const LETTER =
  '(?![\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Hangul}\\p{sc=Thai}ー])[\\p{L}\\p{N}\\p{M}]';
const IS_LETTER = new RegExp(`^${LETTER}`, 'u');
const GROUPING = '[\\u00a0\\u202f\\u2009]';

/** What a program writes where it has no value. */
export const BROKEN_VALUE = /\b(undefined|null|NaN|Invalid Date)\b|\[object |\{\{/;

const NEGATION =
  /(?<![\p{L}-])((not|never|no longer|cannot|\p{L}+n['’]t)( (be|been|yet|currently))* |(no|nicht|kein\p{L}*|pas|sin) |non-)$/iu;

const LONGEST_NEGATION = 40;

/** What, at the end of the text before some words, turns them into their opposite. It only ever withholds a verdict or a step. */
export function negationOf(words: string): RegExp {
  // "Order no 12" denies nothing.
  return /^\s*\p{L}/u.test(words) ? NEGATION : /(?!)/;
}

/** Drops the differences that a reader does not see, or that a keyboard cannot type. */
export function plain(text: string): string {
  return text
    .normalize('NFC')
    .replace(/[\u00ad\u200b\u2060\ufeff\p{Bidi_Control}\p{Co}]/gu, '')
    .replace(/[‘’ʼ]/g, "'")
    .replace(/[“”„]/g, '"')
    .replace(/[\u2010-\u2014−]/g, '-')
    .replaceAll('…', '...');
}

/** Text on one line, with single spaces. */
export function tidy(text: string): string {
  return text.replaceAll(GAP, ' ').replace(/\s+/g, ' ').trim();
}

export function clip(text: string, length = 300): string {
  return text.length > length ? `${text.slice(0, length)}…` : text;
}

/** What must hold before and after `text` for it not to be a piece of a longer word or number. */
export function boundsOf(text: string): [before: string, after: string] {
  const characters = Array.from(text);
  let before = IS_LETTER.test(text) ? `(?<!${LETTER})` : '';
  let after = IS_LETTER.test(characters.at(-1) ?? '') ? `(?!${LETTER})` : '';
  if (/^\d/.test(text)) before += `(?<!\\d[.,:'])(?<!(?:^|[\\s(:€$£${GAP}])-)`;
  if (/^[€$£]\s?\d/.test(text)) before += `(?<!(?:^|[\\s(:${GAP}])-)`;
  if (/^\d{3}(?!\d)/.test(text)) before += `(?<!\\d${GROUPING})`;
  if (/^[^\s@]+@/.test(text)) before += '(?<![\\p{L}\\p{N}][._+-])';
  if (/@\S+[a-z]$/i.test(text)) after += '(?![.-][a-z\\d])';
  // A time may go on with seconds.
  if (/\d$/.test(text)) after += `(?![.,'${/\d:\d\d$/.test(text) ? '' : ':'}]\\d)(?!${GROUPING}\\d{3}(?!\\d))`;
  return [before, after];
}

/** Classes of letters take milliseconds to compile. There are few different bounds, so each is compiled once. */
const compiledBounds = new Map<string, RegExp>();

function holdsAt(bound: string, text: string, index: number): boolean {
  const pattern = cached(compiledBounds, bound, () => new RegExp(bound, 'uy'));
  pattern.lastIndex = index;
  return pattern.test(text);
}

function patternFor(wanted: string): string {
  return wanted
    .split(' ')
    .map((word) => Array.from(word, escapeRegExp).join(`${GAP}*`))
    .join(`[\\s${GAP}]+`);
}

export interface Matching {
  /** The whole text must be the words, not just hold them. */
  whole?: boolean;
  anyCase?: boolean;
}

export interface Place {
  /** The line up to the words, the words as the text has them, and the rest of the line. */
  before: string;
  match: string;
  after: string;
}

/** Each place at which a text has some words, on word and number boundaries. */
export function* placesOfWords(text: string, words: string, { whole, anyCase }: Matching = {}): Generator<Place> {
  const wanted = tidy(plain(words));
  const source = whole ? `^[\\s${GAP}]*${patternFor(wanted)}[\\s${GAP}]*$` : patternFor(wanted);
  const pattern = new RegExp(source, anyCase ? 'giu' : 'gu');
  const [before, after] = whole ? ['', ''] : boundsOf(wanted);
  const haystack = plain(text);
  for (let match; (match = pattern.exec(haystack));) {
    const [from, to] = [match.index, match.index + match[0].length];
    if (holdsAt(before, haystack, from) && holdsAt(after, haystack, to)) {
      const [start, end] = [haystack.lastIndexOf('\n', from) + 1, haystack.indexOf('\n', to)];
      yield {
        before: haystack.slice(start, from),
        match: haystack.slice(Math.max(start, from), to),
        after: haystack.slice(to, end < 0 ? undefined : end),
      };
    }
    // The next match may overlap this one.
    pattern.lastIndex = from + (haystack.codePointAt(from)! > 0xffff ? 2 : 1);
  }
}

/** The first line that has the words. */
export function findWords(text: string, words: string, matching?: Matching): string | undefined {
  const [place] = placesOfWords(text, words, matching);
  return place && tidy(place.before + place.match + place.after);
}

export function hasWords(text: string, words: string, matching?: Matching): boolean {
  return findWords(text, words, matching) !== undefined;
}

/** How the texts have some words, such as "Not paid", if they have them and always after a negation. */
export function onlyNegatedAs(texts: string[], words: string): string | undefined {
  let negated: string | undefined;
  for (const text of texts)
    for (const { before, match } of placesOfWords(text, words)) {
      const negation = negationOf(match).exec(before.slice(-LONGEST_NEGATION))?.[0];
      if (!negation) return undefined;
      negated ??= negation + match;
    }
  return negated;
}

export function wordsOf(text: string): string[] {
  return text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
}

/** The line that shares the most words with what was looked for, so that "not found" can say what is there. */
export function nearestLine(text: string, words: string): string | undefined {
  const wanted = wordsOf(words);
  const digitless = (word: string): string => word.replace(/\d+/g, '0');
  const shape = wanted.map(digitless).join(' ');
  let best: { line: string; score: number } | undefined;
  for (const line of text.split('\n')) {
    const present = wordsOf(line);
    const shared = wanted.filter((word) => present.includes(word)).join('').length;
    const alike = shape !== '0' && present.map(digitless).join(' ').includes(shape) ? 1 : 0;
    const score = (shared + alike) / Math.sqrt(line.length + 40);
    if (score > (best?.score ?? 0)) best = { line, score };
  }
  return best && tidy(best.line);
}
