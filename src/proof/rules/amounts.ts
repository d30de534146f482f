import { datesOf, localeOf, numbersOf } from '../checks/sort-keys.js';
import type { PageSession } from '../session/page-session.js';
import type { Item } from './source.js';

export const DAY_MS = 86_400_000;
const CLOCK = /^\D*?([-−]?)(\d+):([0-5]\d)(?::([0-5]\d))?(?!\d)/;

const SECONDS = { week: 604_800, day: 86_400, hour: 3600, minute: 60, second: 1, millisecond: 0.001 };
const unitsByLocale = new Map<string, Map<string, number>>();

/** Each name of a unit of time, in a language and in English, with its seconds. */
function unitsOf(locale: string): Map<string, number> {
  const namesOf = (language: string, unit: string): string[] =>
    (['long', 'short', 'narrow'] as const).flatMap((unitDisplay) => {
      const format = new Intl.NumberFormat(language, { style: 'unit', unit, unitDisplay });
      return [1, 2, 5].map((amount) =>
        format
          .format(amount)
          .replace(/[^\p{L}\p{M}]/gu, '')
          .toLowerCase(),
      );
    });
  const named = (language: string): [string, number][] =>
    Object.entries(SECONDS).flatMap(([unit, seconds]) =>
      namesOf(language, unit).map((name): [string, number] => [name, seconds]),
    );
  if (!unitsByLocale.has(locale))
    unitsByLocale.set(locale, new Map([['hrs', 3600], ['mins', 60], ['secs', 1], ...named('en'), ...named(locale)]));
  return unitsByLocale.get(locale)!;
}

/** Of "1 h 30 min". Undefined where no number has a unit, or for a time such as "1:30 h". NaN for an unknown unit. */
export function secondsIn(text: string, locale: string): number | undefined {
  const parts = CLOCK.test(text) ? [] : [...text.matchAll(/(\d[\d.,]*)\s*([\p{L}\p{M}]*)/gu)];
  if (parts.every(([, , unit]) => !unit)) return undefined;
  const seconds = parts.map(
    ([, amount, unit]) => numbersOf([amount!], locale)[0]! * (unitsOf(locale).get(unit!.toLowerCase()) ?? NaN),
  );
  return seconds.reduce((sum, part) => sum + part, 0) * (/^\s*[-−]/.test(text) ? -1 : 1);
}

/** Texts as exact numbers, in the way of the page's language. One that cannot be read gets none. */
export async function amountsOf(
  session: PageSession,
  texts: string[],
  as: 'number' | 'date' | 'duration',
): Promise<Item[]> {
  const locale = await localeOf(session.page);
  const values = (as === 'date' ? datesOf : numbersOf)(texts, locale);
  return texts.map((shown, at) => {
    const value = values[at]!;
    if (Number.isNaN(value)) return { shown };
    if (as === 'date') return { shown, number: `${value}/${DAY_MS}` };
    const seconds = as === 'duration' ? secondsIn(shown, locale) : undefined;
    if (seconds !== undefined)
      return { shown, number: Number.isNaN(seconds) ? undefined : `${Math.round(seconds * 1000)}/3600000` };
    const [, sign, hours, minutes, rest = 0] = CLOCK.exec(shown) ?? [];
    if (!hours) return { shown, number: String(value) };
    return { shown, number: `${sign ? '-' : ''}${Number(hours) * 3600 + Number(minutes) * 60 + Number(rest)}/3600` };
  });
}
