import { secondsIn } from '../../rules/amounts.js';
import type { PageSession } from '../../session/page-session.js';
import { hasWords, tidy } from '../../text/words.js';
import {
  type AnyCheck,
  avoidingExpected,
  type Observation,
  type Kind,
  Malformed,
  quoted,
  together,
  Unsure,
} from '../kind.js';
import { itemsAsData } from '../moved.js';
import { NO_END } from '../scroll-through.js';
import { readWhole } from '../whole-list.js';
import { datesOf, guessSortBy, localeOf, numbersOf, type SortBy, timesOf } from '../sort-keys.js';

type Wanted = string[] | { direction: 'ascending' | 'descending'; by?: SortBy };

const WITH_UNITS = /^(\d[\d.,]* ?\p{L}+\.?,? ?)+$/u;
const MEASURE = /^[\d.,]+ ?([mk]?g|[mck]?m|[mc]?l|oz|lb|in|ft|mi)s?$/;

function wantedBy({ expected = '', exact }: AnyCheck): Wanted {
  const sorted = /^(asc|desc)(?:ending)?(?:[ ,]+(?:by )?(number|date|text))?$/.exec(
    String(expected).trim().toLowerCase(),
  );
  if (sorted)
    return { direction: sorted[1] === 'asc' ? 'ascending' : 'descending', by: sorted[2] as SortBy | undefined };
  const items = typeof expected === 'string' ? expected.split(/\n|, /) : expected;
  const fewest = exact && Array.isArray(expected) ? 1 : 2;
  if (items.length >= fewest && items.every((item) => item.trim())) return items;
  throw new Malformed(
    'expected must list two or more items (or one, with exact), or be "ascending" or "descending", optionally "by number", "by date" or "by text".',
  );
}

function listed(session: PageSession, texts: string[], from = 0): string {
  const shown = texts.slice(from, from + 8).map((text) => quoted(session, text, 60));
  return [from > 0 ? '…' : [], shown, texts.length > from + 8 ? `… (${texts.length} items)` : []].flat().join(', ');
}

function inGivenOrder(items: string[][], wanted: string[], exact = false): boolean {
  const has = (texts: string[], words: string, whole: boolean): boolean =>
    texts.some((text) => hasWords(text, words, { whole }));
  if (exact) return items.length === wanted.length && wanted.every((words, at) => has(items[at]!, words, false));
  let last = -1;
  return wanted.every((words) => {
    // "Tea" is the item of that name if there is one, and not "Tea pot".
    const whole = items.some((texts) => has(texts, words, true));
    last = items.findIndex((texts, at) => at > last && has(texts, words, whole));
    return last >= 0;
  });
}

/** Compared as text, or by their first numbers, times and lengths of time would pass in the very order that is the defect. */
function keysOf(texts: string[], locale: string, asked?: SortBy): { by: string; keys: number[] } {
  const by = asked ?? guessSortBy(texts, locale);
  if (asked === 'text') return { by, keys: [] };
  const times = timesOf(texts);
  if (times) return { by: 'time', keys: times };
  if (by === 'date') return { by, keys: datesOf(texts, locale) };
  const seconds = texts.map((text) => (WITH_UNITS.test(text) ? (secondsIn(text, locale) ?? NaN) : NaN));
  // "2M" is more often a million than two minutes.
  if (!seconds.some(Number.isNaN) && !texts.some((text) => /\dM$/.test(text))) return { by: 'duration', keys: seconds };
  const units = new Set(texts.map((text) => MEASURE.exec(text)?.[1]));
  if (units.size > 1 && !units.has(undefined))
    throw new Unsure(`The items have different units (${[...units].join(', ')}). List them in the order expected.`);
  return { by, keys: by === 'text' ? [] : numbersOf(texts, locale) };
}

async function isSorted(
  session: PageSession,
  texts: string[],
  direction: string,
  asked?: SortBy,
): Promise<Observation> {
  const locale = await localeOf(session.page);
  const { by, keys } = keysOf(texts, locale, asked);
  const unread = keys.findIndex(Number.isNaN);
  if (unread >= 0) throw new Unsure(`${quoted(session, texts[unread]!, 60)} cannot be read as a ${by}.`);
  // Apps sort "Item 10" before or after "Item 9", and a ticket that says "by name" allows either.
  const collators = [true, false].map((numeric) => new Intl.Collator(locale, { numeric, sensitivity: 'base' }));
  const comparers =
    by === 'text'
      ? collators.map((collator) => (at: number) => collator.compare(texts[at]!, texts[at + 1]!))
      : [(at: number) => keys[at]! - keys[at + 1]!];
  const steps = comparers.map((compare) =>
    texts.slice(1).map((_text, at) => compare(at) * (direction === 'ascending' ? 1 : -1)),
  );
  const wrong = Math.min(...steps.map((all) => all.findIndex((step) => step > 0)));
  return {
    matches: wrong < 0,
    found: `${listed(session, texts, Math.max(0, wrong - 3))}, read as ${by}${by === 'text' ? '' : 's'}`,
    vacuous: steps[0]!.every((step) => step === 0) ? 'a list without two different items is in any order' : undefined,
  };
}

export const order: Kind = {
  guide:
    'target as for count; name: a table\'s column. expected: ["A","B"] (exact: and no others) or "ascending|descending [by number|date|text]"',
  target: 'many',
  needs: ['expected'],
  takes: ['name', 'list'],
  // One item has no order, so it is meant to be the only one.
  interpret: (draft) =>
    !draft.not && Array.isArray(draft.expected) && draft.expected.length === 1 ? { ...draft, exact: true } : draft,
  locator: avoidingExpected,
  data: itemsAsData,
  subject: (check) => (check.name ? `order by column "${check.name}"` : 'order'),
  expectation(check) {
    const wanted = wantedBy(check);
    if (Array.isArray(wanted))
      return (check.exact ? 'exactly ' : '') + wanted.map((item) => `"${item}"`).join(', then ');
    return wanted.direction + (wanted.by ? ` by ${wanted.by}` : '');
  },
  async look(session, check) {
    const wanted = wantedBy(check);
    const amount = !Array.isArray(wanted) && (wanted.by ?? 'number') === 'number';
    const { items: all, rendered, reach } = await readWhole(session, check, { text: true, column: check.name, amount });
    const items = all
      .map((one) => (one.amount ? [one.amount] : one.texts))
      .filter(([text]) => /[\p{L}\p{N}]/u.test(text!));
    if (items.length === 0) throw new Unsure(`No items were found${check.name ? ` in a column "${check.name}"` : ''}.`);
    const texts = items.map(([text]) => tidy(text!));
    const seen = together(rendered);
    if (Array.isArray(wanted)) {
      const matches = inGivenOrder(items, wanted, check.exact);
      if (reach === 'endless' && !matches) throw new Unsure(NO_END);
      const others = texts.length - wanted.length;
      const more =
        others > 0
          ? `; the list has ${reach === 'endless' ? 'at least ' : ''}${others} more than the ${wanted.length} named`
          : '';
      return { matches, found: listed(session, texts) + more, seen };
    }
    if (all.some(({ row }) => row)) throw new Malformed('Say which column is sorted: give its header as name.');
    const sorted = await isSorted(session, texts, wanted.direction, wanted.by);
    // Two items out of order are so whatever follows them.
    if (reach === 'endless' && sorted.matches) throw new Unsure(NO_END);
    return { ...sorted, seen };
  },
};
