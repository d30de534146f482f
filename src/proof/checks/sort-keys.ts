import type { Page } from 'playwright';
import { plain } from '../text/words.js';
import { dateWordsOf, folded } from './date-words.js';

export type SortBy = 'number' | 'date' | 'text';

const NUMBER = /[-−(]?\p{Sc}? ?\d(?:[\d.,']|\s(?=\d{3}(?!\d)))*(?<![.,'])/u;
const BYTES = ['b', 'kb', 'mb', 'gb', 'tb'];
const COMPACT: Record<string, number> = { k: 1e3, K: 1e3, M: 1e6, bn: 1e9 };

/** The page's language. Where it names no region, the browser's region is the one that its scripts format for. */
export async function localeOf(page: Page): Promise<string> {
  const [declared, browser] = await page.evaluate(() => [document.documentElement.lang, navigator.language] as const);
  const tag = /^[a-z]{2,3}(-[a-z]{4})?(-([a-z]{2}|\d{3}))?(?![a-z\d])/i.exec(declared.replaceAll('_', '-'))?.[0];
  return !tag || browser.startsWith(`${tag}-`) ? browser : tag;
}

/** With the digits and separators of any script as ASCII. Unicode lays each script's digits out from 0 to 9. */
function inAscii(text: string): string {
  return plain(text)
    .replace(/(?!\d)\p{Nd}/gu, (digit) => {
      let value = 0;
      while (/\p{Nd}/u.test(String.fromCodePoint(digit.codePointAt(0)! - value - 1))) value++;
      return String(value % 10);
    })
    .replaceAll('٫', '.')
    .replaceAll('٬', "'");
}

/** The whole list decides which mark is the decimal one, and the page's language where it cannot. */
function decimalMark(numbers: string[], language: string): string {
  for (const number of numbers) {
    const marks = number.match(/[.,]/g) ?? [];
    if (new Set(marks).size === 2 || (marks.length === 1 && !/[1-9]\d*[.,]\d{3}$/.test(number))) return marks.at(-1)!;
    if (marks.length > 1) return marks[0] === '.' ? ',' : '.';
  }
  return (1.5).toLocaleString(language).includes(',') ? ',' : '.';
}

/** The first number in each text, or NaN. */
export function numbersOf(written: string[], language: string): number[] {
  const texts = written.map(inAscii);
  const numbers = texts.map((text) => NUMBER.exec(text));
  const mark = decimalMark(
    numbers.map((match) => match?.[0] ?? ''),
    language,
  );
  return numbers.map((match, at) => {
    if (!match) return NaN;
    const [before, after] = [texts[at]!.slice(0, match.index), texts[at]!.slice(match.index + match[0].length)];
    const negative = /^[-−]/.test(match[0])
      ? !/[\p{L}\d]$/u.test(before)
      : match[0].startsWith('(') && /\p{Sc}/u.test(match[0]);
    const unit = BYTES.indexOf(after.trim().toLowerCase().replace('i', ''));
    const digits = match[0].replace(mark === ',' ? /[^\d,]/g : /[^\d.]/g, '').replace(',', '.');
    return (
      Number(digits) *
      (negative ? -1 : 1) *
      1024 ** Math.max(unit, 0) *
      (COMPACT[/^(k|K|M|bn)(?![\p{L}\d])/u.exec(after)?.[0] ?? ''] ?? 1)
    );
  });
}

function timeOfDay(text: string): number {
  const [, hours, minutes, seconds = 0] = /(\d\d?):(\d\d)(?::(\d\d))?/.exec(text) ?? [];
  if (!hours) return 0;
  const isLate = /\d\s?p\.?\s?m\b|午後|下午|오후|\d\sم/i.test(text);
  const isEarly = /\d\s?a\.?\s?m\b|午前|上午|오전|\d\sص/i.test(text);
  const hour = isLate || isEarly ? (Number(hours) % 12) + (isLate ? 12 : 0) : Number(hours);
  return ((hour * 60 + Number(minutes)) * 60 + Number(seconds)) * 1000;
}

/** Milliseconds since midnight, if every text is a time of day in one form, or a span from one. */
export function timesOf(written: string[]): number[] | undefined {
  const starts = written.map(
    (text) => /^\d\d?(:\d\d){1,2}(\s?[ap]\.?\s?m\b\.?)?(?=$|\s*-\s*\d[\d:.\sapm]*$)/iu.exec(inAscii(text))?.[0],
  );
  if (new Set(starts.map((start) => start?.split(':').length)).size > 1 || !starts[0]) return undefined;
  return starts.map((start) => timeOfDay(start!));
}

function relativeDate(text: string, language: string): number {
  const phrase = folded(text).replace(/\ban? (?=\w+ ago)/, '1 ');
  const { relative } = dateWordsOf(language);
  const counted = /\d+ \p{L}+ ago/u.exec(phrase)?.[0] ?? phrase;
  const seconds = (relative.get(counted.replace(/\d+/, '#')) ?? NaN) * Number(/\d+/.exec(counted)?.[0] ?? 1);
  return Math.floor(Date.now() / 6e4) * 6e4 + seconds * 1000;
}

function namedDate(text: string, language: string): number {
  const dateOnly = text.replace(/\d\d?:\d\d(:\d\d)?/g, '');
  const { months } = dateWordsOf(language);
  const monthOf = (word: string): number | undefined => {
    const begun = new Set([...months].flatMap(([name, at]) => (word.length > 2 && name.startsWith(word) ? at : [])));
    // Hebrew joins a one-letter preposition to the month.
    return months.get(word.replace(/^ב/, '')) ?? (begun.size === 1 ? [...begun][0] : undefined);
  };
  // A weekday comes first and may read as a month: "mar." is Tuesday in French.
  const month = (folded(dateOnly).match(/[\p{L}\p{M}]+/gu) ?? []).map(monthOf).findLast((one) => one !== undefined);
  const [day = 1] = /(?<!\d)\d\d?(?!\d)/.exec(dateOnly) ?? [];
  const [year] = /(?<!\d)\d{4}(?!\d)/.exec(dateOnly) ?? [];
  return Date.UTC(Number(year), month ?? NaN, Number(day)) + timeOfDay(text);
}

/** The date in each text as milliseconds, with its time of day taken as UTC, or NaN. */
export function datesOf(written: string[], language: string): number[] {
  const texts = written.map(inAscii);
  const short = texts.map((text) => /(?<![\d./-])(\d\d?)([./-]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?![\d/-]|\.\d)/.exec(text));
  const over12 = (index: number): boolean => short.some((match) => Number(match?.[index]) > 12);
  const dayFirst =
    over12(1) || (!over12(3) && (short.some((one) => one?.[2] === '.') || dateWordsOf(language).dayFirst));
  return texts.map((text, at) => {
    const iso = /(?<!\d)(\d{4})[-/.年년] ?(\d\d?)[-/.月월] ?(\d\d?)(?!\d)/.exec(text);
    if (iso) return Date.UTC(Number(iso[1]), Number(iso[2]) - 1, Number(iso[3])) + timeOfDay(text);
    const [, first, , second, year] = short[at] ?? [];
    const [day, month] = dayFirst ? [first, second] : [second, first];
    if (year) return Date.UTC(Number(year.padStart(4, '20')), Number(month) - 1, Number(day)) + timeOfDay(text);
    return relativeDate(text, language) || namedDate(text, language);
  });
}

/** What most items are. One that is not then makes the check unsure, where sorting as text would make it wrong. */
export function guessSortBy(written: string[], language: string): SortBy {
  const texts = written.map(inAscii);
  const most = (some: unknown[]): boolean => some.length > texts.length / 2;
  if (most(datesOf(texts, language).filter((time, at) => !Number.isNaN(time) && texts[at]!.length <= 40)))
    return 'date';
  const rests = texts
    .filter((text) => NUMBER.test(text))
    .map((text) => text.replace(NUMBER, '').replace(/[)\s]|[kmgt]?i?b$|[skm]$/gi, ''));
  return new Set(rests).size === 1 && (rests.length === texts.length || (most(rests) && !/\p{L}/u.test(rests[0]!)))
    ? 'number'
    : 'text';
}
