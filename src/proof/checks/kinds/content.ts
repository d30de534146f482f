import type { Seen } from '../../in-page/read.js';
import type { PageSession } from '../../session/page-session.js';
import { wordsShown } from '../../locators/whole-words.js';
import { doubtAboutTarget } from '../doubts/content.js';
import { doubtAboutCounted, doubtAboutShown } from '../doubts/found.js';
import { goneTarget } from '../vanished-text.js';
import { NO_END } from '../scroll-through.js';
import { findByRevealing, findByScrolling, readWhole } from '../whole-list.js';
import { comparisonOf } from '../comparison.js';
import { countAsData, rowAsData, wordsAsData } from '../moved.js';
import { plain, tidy } from '../../text/words.js';
import {
  ANY_PAGE,
  assertImageWasServed,
  avoidingExpected,
  CLOSE_IT,
  Malformed,
  readOne,
  expectedOf,
  isBehindDialog,
  type Kind,
  onlyNegated,
  quoted,
  readAll,
  stillThere,
  together,
  Unsure,
} from '../kind.js';

const TALLEST_MESSAGE = 200;

/** What an element is and says, and where it is. */
function described(session: PageSession, { sort, texts, box, inFrame, shell }: Seen): string {
  const words = texts[0] && !shell ? ` ${quoted(session, texts[0], 80)}` : '';
  const [x, y, width, height] = [box.x, box.y, box.width, box.height].map(Math.round);
  return `${sort}${words}, ${width}×${height} px at ${x},${y}${inFrame ? ' in a frame' : ''}`;
}

/** The place that a page keeps for a message. A transparent layer over the page is taller, and still in the way. */
const isEmptyMessage = ({ blank, notice, sort, box }: Seen): boolean =>
  blank === true && box.height <= TALLEST_MESSAGE && (notice || /^(alert|status)$/.test(sort));

/** Of a visible match that does not count. */
function whyNotMeant(session: PageSession, { mismatch, sort }: Seen): string {
  if (!mismatch) return `only an empty ${sort}`;
  const words = wordsShown(session, mismatch);
  if (mismatch.how === 'negated') throw onlyNegated(words);
  return mismatch.how === 'piece' ? `only ${words}` : `only a ${sort} in which ${words} is hidden`;
}

export const visible: Kind = {
  guide: "target shows. For absence use not, with a selector such as button 'Delete'",
  target: 'one',
  needs: [],
  readsContent: true,
  expectsTarget: true,
  data: rowAsData,
  wordy: true,
  identifiesPage: true,
  interpret(draft) {
    const { expected = '', not = false } = draft;
    if (!/^(|true|visible|false|hidden)$/i.test(String(expected))) return { ...draft, kind: 'text' };
    // "Hidden" with `not` is a double negative, while "false" with `not` says the same thing twice.
    const isHidden = /^hidden$/i.test(String(expected)) ? !not : not || /^false$/i.test(String(expected));
    return { ...draft, not: isHidden, expected: undefined };
  },
  locator: () => ({ purpose: 'identity', avoid: [] }),
  countsMatches: (check) => check.not === true,
  subject: () => 'visibility',
  expectation: () => 'visible',
  async look(session, check) {
    const matched = await readAll(session, check, { text: true, blank: true, loosely: true });
    // What must be absent is not let through for a longer word, nor for being transparent, unless it is a message.
    const all = matched.filter(({ mismatch }) => check.not || !mismatch);
    const shown = all.filter((one) => one.visible && !(check.not ? isEmptyMessage(one) : one.blank));
    const seen = shown.find(({ brokenSource }) => !brokenSource) ?? shown[0];
    if (seen?.brokenSource && !check.not) {
      assertImageWasServed(session, seen);
      return { matches: false, found: 'an image that could not be loaded', seen };
    }
    if (seen) {
      const vacuous = seen.shell ? ANY_PAGE : undefined;
      return {
        matches: true,
        found: described(session, seen),
        seen,
        vacuous,
        doubt: doubtAboutShown(session, check, shown),
      };
    }
    const gone = await goneTarget(session, check);
    if (gone) return gone;
    const behind = all.find(isBehindDialog);
    const further = async (): Promise<string | undefined> => {
      const one = (await readAll(session, check, { text: true, blank: true, loosely: check.not })).find(
        (each) => each.visible && !each.blank,
      );
      return one && described(session, one);
    };
    const scrolledTo = await (all.length === 0
      ? findByScrolling(session, check, true, further)
      : findByRevealing(session, further));
    if (scrolledTo) return { matches: true, found: scrolledTo };
    if (behind && check.not) throw stillThere();
    const near = behind ? undefined : matched.find((one) => one.visible);
    const onHover = all.some((one) => one.onHover);
    if (near) return { matches: false, found: whyNotMeant(session, near), seen: check.not ? undefined : near, onHover };
    const found = (behind ?? all.find((one) => one.hindrance !== 'hidden') ?? all[0])?.hindrance ?? 'not on the page';
    return { matches: false, found, advice: behind && CLOSE_IT, onHover };
  },
  doubt: async (session, check) => (check.not ? doubtAboutTarget(session, check) : undefined),
};

export const count: Kind = {
  guide: 'visible matches of a selector, or items of a list/table ref. expected: 3, ">=1", "2..5"',
  target: 'many',
  needs: ['expected'],
  numeric: true,
  data: countAsData,
  readsContent: true,
  locator: () => ({ purpose: 'content', avoid: [] }),
  countsMatches: () => true,
  subject: (check) => (check.items ? 'number of items' : 'number'),
  expectation: (check) => comparisonOf(expectedOf(check)).words,
  matchesNothing: (check) => comparisonOf(expectedOf(check)).test(0),
  async look(session, check) {
    const comparison = comparisonOf(expectedOf(check));
    // Past this number, more items cannot change the result.
    const limit = Math.max(...(expectedOf(check).match(/\d+/g) ?? []).map(Number));
    const holds = (number: number): boolean => comparison.test(number) !== (check.not ?? false);
    const wantsNone = comparison.test(0) && !comparison.test(1) && !check.not && !check.items;
    const {
      items: matched,
      rendered,
      reach,
    } = await readWhole(
      session,
      check,
      { blank: true, loosely: holds(0) && !holds(Infinity) && !check.items },
      (items) => comparison.test(Infinity) && items.length > limit,
    );
    if (reach === 'endless') throw new Unsure(NO_END);
    const shown = matched.filter((one) => !isEmptyMessage(one));
    const behind = rendered.filter(isBehindDialog);
    if (shown.length === 0 && holds(0) && !holds(behind.length)) throw stillThere();
    if (shown.length === 1 && shown[0]!.isNote && holds(1) && !holds(0))
      throw new Unsure('The only row spans the table, as one that says "No results" does. Check its text instead.');
    const gone = wantsNone && shown.length === 0 ? await goneTarget(session, check, true) : undefined;
    if (gone) return { ...gone, matches: false };
    const vacuous = comparison.always || shown.some(({ shell }) => shell) ? ANY_PAGE : undefined;
    const found = `${reach === 'enough' ? 'at least ' : ''}${shown.length}${behind.length > 0 ? `, and ${behind.length} ${behind[0]!.hindrance}` : ''}`;
    const hidden = rendered.filter(({ hindrance }) => hindrance === 'hidden').length;
    const mayNeedHover = hidden > 0 && holds(shown.length + hidden);
    const ofHidden = `${hidden} more match and are hidden. If they show on hover, hover over each and check that it is visible.`;
    const advice = behind.length > 0 ? CLOSE_IT : mayNeedHover ? ofHidden : undefined;
    const hovered = rendered.filter((one) => one.onHover).length;
    const onHover = shown.length === 0 && holds(0) && !holds(hovered);
    const doubt = holds(0)
      ? undefined
      : (doubtAboutCounted(shown) ?? (check.items ? undefined : doubtAboutShown(session, check, shown)));
    return { matches: comparison.test(shown.length), found, vacuous, seen: together(rendered), advice, onHover, doubt };
  },
  doubt: async (session, check, { seen }) => (seen || check.items ? undefined : doubtAboutTarget(session, check)),
};

function linesOf(text: string, { rich }: Seen): string {
  const lines = plain(text).trim().split(/\r?\n/).map(tidy);
  return (rich ? lines.filter(Boolean) : lines).join('\n');
}

export const value: Kind = {
  guide: "a field's whole value, or chosen option",
  target: 'one',
  needs: ['expected'],
  takes: ['list'],
  locator: avoidingExpected,
  data: wordsAsData(),
  subject: () => 'value',
  expectation: (check) => `"${expectedOf(check).replaceAll('\n', '⏎')}"`,
  matchesNothing: (check) => expectedOf(check) === '',
  async look(session, check) {
    const seen = await readOne(session, check, { value: true, states: true });
    if (seen.password) {
      if (expectedOf(check) !== '') throw new Malformed('A password is never read. Check state "empty" instead.');
      return { matches: seen.states!.empty!, found: seen.states!.empty ? '""' : 'a hidden password', seen };
    }
    if (!seen.values)
      throw new Malformed('The element has no value. Check its text, or its state if it is a checkbox.');
    const matches = seen.values.some((one) => linesOf(one, seen) === linesOf(expectedOf(check), seen));
    return {
      matches,
      found: quoted(session, session.options.redactor.redact(seen.values[0]!).trim().replaceAll('\n', '⏎')),
      seen,
    };
  },
};
