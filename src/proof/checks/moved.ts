// How each sort of check tells that only the page's data has moved.
import type { Target } from '../locators/target.js';
import type { PageSession } from '../session/page-session.js';
import { type Replacement, replacementsIn } from '../text/observed.js';
import { textsOf } from '../text/variables.js';
import { BROKEN_VALUE, hasWords, tidy } from '../text/words.js';
import { type AnyCheck, type DataTraits, expectedOf, readAll } from './kind.js';

const LONGEST = 200;

/** For a check of words. Words with no number in them are data only in a place of their own, and never in a message. */
export function wordsAsData(pageTexts?: (session: PageSession) => Promise<string[]>): DataTraits {
  return {
    literals: (check) => (/\d/.test(expectedOf(check)) || (check.target && !check.notice) ? [expectedOf(check)] : []),
    async replacements(session, check, { seen }) {
      const literal = expectedOf(check);
      const texts = check.target ? (seen?.values ?? seen?.texts ?? []) : ((await pageTexts?.(session)) ?? []);
      if (/\d/.test(literal)) return replacementsIn(texts, literal, check.observed!);
      const text = tidy(texts[0] ?? '');
      const isValue = seen?.visible && !seen.notice && /\p{L}/u.test(text) && !BROKEN_VALUE.test(text);
      return isValue && text.length <= LONGEST ? [{ text, observed: [text] }] : [];
    },
  };
}

/** A count of what the test made itself is not data, and a list that is gone is not another count. */
export const countAsData: DataTraits = {
  literals: (check) =>
    /^\d+$/.test(expectedOf(check)) && !textsOf(check).join().includes('{{') ? [expectedOf(check)] : [],
  replacements: (_session, _check, { found }) =>
    Promise.resolve(/^[1-9]\d*$/.test(found) ? [{ text: found, observed: [found] }] : []),
};

const UNNAMED: Replacement[] = [{ text: '', observed: [] }];

/** A row that was only an example has gone, and other rows are there. Only a recording knows its target as data. */
export const rowAsData: DataTraits = {
  literals({ target }) {
    const last = Array.isArray(target) ? target.at(-1)! : {};
    const isRow = /^(row|cell|gridcell|listitem)$/.test(last.role ?? '') || last.css === 'tr';
    return isRow ? [last.name ?? last.containing ?? []].flat() : [];
  },
  async replacements(session, check) {
    if (!Array.isArray(check.target) || (await readAll(session, check)).length > 0) return [];
    const { name, containing, ...any } = check.target.at(-1)!;
    const target: Target = [...check.target.slice(0, -1), any];
    const rows = (await readAll(session, { ...check, target }, { text: true })).filter(({ visible }) => visible);
    const literal = name ?? containing!;
    // Where the ticket states a part of it, another row must have that part.
    if (check.observed!.includes(literal)) return rows.length > 1 ? UNNAMED : [];
    const texts = rows.flatMap((row) => row.texts);
    return replacementsIn(texts, literal, check.observed!).length > 0 ? UNNAMED : [];
  },
};

/** Items that were only examples have gone from a list, and the rest are still in order. */
export const itemsAsData: DataTraits = {
  literals: ({ expected }) => (Array.isArray(expected) ? expected : []),
  async replacements(session, check: AnyCheck) {
    const items = (await readAll(session, check, { text: true, column: check.name })).map(
      ({ texts }) => texts[0] ?? '',
    );
    const places = [check.expected!]
      .flat()
      .map((words) => ({ words, at: items.findIndex((item) => hasWords(item, words)) }));
    const gone = places.filter(({ at }) => at < 0);
    const kept = places.filter(({ at }) => at >= 0);
    const isInOrder = kept.every(({ at }, index) => index === 0 || at > kept[index - 1]!.at);
    return gone.length > 0 && isInOrder && gone.every(({ words }) => check.observed!.includes(words)) ? UNNAMED : [];
  },
};
