export type SortBy = 'number' | 'date' | 'text';

const NUMBER = /[-−(]?\p{Sc}? ?\d(?:[\d.,']|\s(?=\d{3}(?!\d)))*(?<![.,'])/u;
const MONTH = /\b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\b/i;
const SECONDS: Record<string, number> = {
  sec: 1,
  min: 60,
  hou: 3600,
  day: 86_400,
  wee: 604_800,
  mon: 2.6e6,
  yea: 3.15e7,
};
const BYTES = ['b', 'kb', 'mb', 'gb', 'tb'];

/** The whole list decides which mark is the decimal one, and the page's language where it cannot. */
function decimalMark(numbers: string[], language: string): string {
  for (const number of numbers) {
    const marks = number.match(/[.,]/g) ?? [];
    if (new Set(marks).size === 2 || (marks.length === 1 && !/[1-9]\d*[.,]\d{3}$/.test(number))) return marks.at(-1)!;
    if (marks.length > 1) return marks[0] === '.' ? ',' : '.';
  }
  return (1.5).toLocaleString(language).includes(',') ? ',' : '.';
}

export function numbersOf(texts: string[], language: string): number[] {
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
    return Number(digits) * (negative ? -1 : 1) * 1024 ** Math.max(unit, 0);
  });
}

function timeOfDay(text: string): number {
  const [, hours, minutes, seconds = 0, half] = /(\d\d?):(\d\d)(?::(\d\d))?\s?([ap]m)?/i.exec(text) ?? [];
  if (!hours) return 0;
  const hour = half ? (Number(hours) % 12) + (/p/i.test(half) ? 12 : 0) : Number(hours);
  return ((hour * 60 + Number(minutes)) * 60 + Number(seconds)) * 1000;
}

export function datesOf(texts: string[], language: string): number[] {
  const short = texts.map((text) => /(?<![\d./-])(\d\d?)([./-])(\d\d?)\2(\d{4}|\d\d)(?![\d./-])/.exec(text));
  const over12 = (index: number): boolean => short.some((match) => Number(match?.[index]) > 12);
  const dayFirst =
    over12(1) || (!over12(3) && (short.some((one) => one?.[2] === '.') || !/^en(-US)?$/i.test(language)));
  return texts.map((text, at) => {
    const iso = /(\d{4})[-/](\d\d)[-/](\d\d)/.exec(text);
    if (iso) return Date.UTC(Number(iso[1]), Number(iso[2]) - 1, Number(iso[3])) + timeOfDay(text);
    const [, first, , second, year] = short[at] ?? [];
    const [day, month] = dayFirst ? [first, second] : [second, first];
    if (year) return Date.UTC(Number(year.padStart(4, '20')), Number(month) - 1, Number(day)) + timeOfDay(text);
    const [, amount, unit] = /\b(\d+|an?) (sec|min|hou|day|wee|mon|yea)[a-z]* ago/i.exec(text) ?? [];
    if (unit) return Math.floor(Date.now() / 6e4) * 6e4 - (Number(amount) || 1) * SECONDS[unit.toLowerCase()]! * 1000;
    const dateOnly = text.replace(/\d\d?:\d\d(:\d\d)?/, '');
    const parts = [MONTH.exec(text)?.[1], /\b\d\d?(?!\d)/.exec(dateOnly)?.[0] ?? '1', /\b\d{4}\b/.exec(text)?.[0]];
    return parts.includes(undefined) ? NaN : Date.parse(`${parts.join(' ')} UTC`) + timeOfDay(text);
  });
}

/** What most items are. One that is not then makes the check unsure, where sorting as text would make it wrong. */
export function guessSortBy(texts: string[], language: string): SortBy {
  const most = (some: unknown[]): boolean => some.length > texts.length / 2;
  if (most(datesOf(texts, language).filter((time, at) => !Number.isNaN(time) && texts[at]!.length <= 32)))
    return 'date';
  const rests = texts
    .filter((text) => NUMBER.test(text))
    .map((text) => text.replace(NUMBER, '').replace(/[)\s]|[kmgt]?i?b$|s$/gi, ''));
  return new Set(rests).size === 1 && (rests.length === texts.length || (most(rests) && !/\p{L}/u.test(rests[0]!)))
    ? 'number'
    : 'text';
}
