import { expect, test } from 'vitest';
import { datesOf, guessSortBy, numbersOf } from '../../src/proof/checks/sort-keys.js';
import { hasWords } from '../../src/proof/text/words.js';

const LOCALES = 'en-US en-GB de-DE de-CH fr-FR es-ES pt-BR it nl sv fi pl cs hu ru tr el ja zh-CN ko hi ar-EG he'.split(
  ' ',
);

test.each(LOCALES)('dates and numbers are read as %s writes them', (locale) => {
  const days = Array.from({ length: 12 }, (_, month) => Date.UTC(2025, month, month + 1));
  for (const dateStyle of ['medium', 'long', 'full'] as const) {
    const format = new Intl.DateTimeFormat(locale, { dateStyle, timeZone: 'UTC' });
    const texts = days.map((day) => format.format(day));
    expect(datesOf(texts, locale), texts.join(' | ')).toEqual(days);
  }
  const second = new Intl.DateTimeFormat(locale, { timeZone: 'UTC' }).format(Date.UTC(2025, 2, 2));
  expect(datesOf([second], locale), second).toEqual([Date.UTC(2025, 2, 2)]);

  const ago = new Intl.RelativeTimeFormat(locale, { numeric: 'auto' });
  const past = [ago.format(-5, 'month'), ago.format(-1, 'day'), ago.format(-3, 'hour'), ago.format(4, 'day')];
  const times = datesOf(past, locale);
  expect(
    times.slice(1).map((time, at) => time > times[at]!),
    past.join(' | '),
  ).toEqual([true, true, true]);

  const numbers = [-12.5, 0.25, 1200, 1_234_567.75];
  const texts = numbers.map((number) => number.toLocaleString(locale));
  expect(numbersOf(texts, locale), texts.join(' | ')).toEqual(numbers);
  expect(guessSortBy(texts, locale)).toBe('number');
});

test('short forms of large numbers are read, and direction marks are not', () => {
  expect(numbersOf(['950', '1.2k', '3M', '5 m'], 'en')).toEqual([950, 1200, 3e6, 5]);
  expect(hasWords('Smallest order \u202a25\u202c \u061cEUR', 'order 25 EUR')).toBe(true);
});
