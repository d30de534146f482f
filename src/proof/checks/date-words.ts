import { cached } from '../../cached.js';

/** How a language writes dates, as far as the runtime's own locale data tells. */
export interface DateWords {
  dayFirst: boolean;
  /** From 0, for each way to write a month's name. */
  months: Map<string, number>;
  /** Seconds from now, for phrases such as "yesterday", and for one unit of those with a number, written as "#". */
  relative: Map<string, number>;
}

const SECONDS = { second: 1, minute: 60, hour: 3600, day: 86_400, week: 604_800, month: 2.6e6, year: 3.15e7 };
const known = new Map<string, DateWords>();

export const folded = (text: string): string => text.toLowerCase().replace(/[.॰׳]/g, '').replace(/\s+/g, ' ').trim();

function monthsIn(locale: string): [string, number][] {
  // Many languages inflect a month that follows a day.
  const formats = (['long', 'short'] as const).flatMap((month) =>
    [undefined, 'numeric' as const].map(
      (day) => new Intl.DateTimeFormat(locale, { month, day, timeZone: 'UTC', calendar: 'gregory' }),
    ),
  );
  return formats.flatMap((format) =>
    Array.from({ length: 12 }, (_none, month): [string, number] => {
      const parts = format.formatToParts(Date.UTC(2025, month, 15));
      return [folded(parts.find(({ type }) => type === 'month')!.value), month];
    }).filter(([name]) => /^\D+$/.test(name)),
  );
}

function relativesIn(locale: string): [string, number][] {
  const phrases: [string, number][] = [];
  for (const style of ['narrow', 'short', 'long'] as const) {
    for (const numeric of ['auto', 'always'] as const) {
      const format = new Intl.RelativeTimeFormat(locale, { style, numeric });
      for (const [unit, seconds] of Object.entries(SECONDS)) {
        // These reach every plural form.
        for (const amount of [0, 1, 2, 3, 5, 11, 21].flatMap((size) => [size, -size])) {
          const phrase = folded(format.format(amount, unit as keyof typeof SECONDS)).replace(/\p{Nd}+/u, '#');
          if (!phrase.includes('#')) phrases.push([phrase, amount * seconds]);
          else if (amount !== 0) phrases.push([phrase, Math.sign(amount) * seconds]);
        }
      }
    }
  }
  return phrases;
}

/** English is understood too, since many apps write dates in it whatever the page's language. */
export function dateWordsOf(locale: string): DateWords {
  return cached(known, locale, () => {
    const order = new Intl.DateTimeFormat(locale).formatToParts(0).map(({ type }) => type);
    return {
      dayFirst: order.indexOf('day') < order.indexOf('month'),
      months: new Map([...monthsIn('en'), ...monthsIn(locale)]),
      relative: new Map([['just now', 0], ...relativesIn('en'), ...relativesIn(locale)]),
    };
  });
}
