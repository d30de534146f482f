import { datesOf, localeOf, numbersOf } from '../checks/sort-keys.js';
import type { PageSession } from '../session/page-session.js';
import type { Item } from './source.js';

export const DAY_MS = 86_400_000;
const CLOCK = /^\D*?([-−]?)(\d+):([0-5]\d)(?::([0-5]\d))?(?!\d)/;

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
    const [, sign, hours, minutes, seconds = 0] = CLOCK.exec(shown) ?? [];
    if (!hours) return { shown, number: String(value) };
    return { shown, number: `${sign ? '-' : ''}${Number(hours) * 3600 + Number(minutes) * 60 + Number(seconds)}/3600` };
  });
}
