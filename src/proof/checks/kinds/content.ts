import type { Seen } from '../../in-page/read.js';
import { locatorOf, partly } from '../../locators/locate.js';
import type { PageSession, TransientText } from '../../session/page-session.js';
import { GAP, hasWords, nearestLine, plain, tidy } from '../../text/words.js';
import { vanishedTexts, cameAndWent, cameInPassing, counts, goneTarget, revisit } from '../vanished-text.js';
import { emptyExpectation, matchIn, wordsExpected } from '../matching.js';
import { NO_END } from '../scroll-through.js';
import { findByScrolling, readWhole } from '../whole-list.js';
import { comparisonOf } from '../comparison.js';
import { countAsData, rowAsData, wordsAsData } from '../moved.js';
import {
  ANY_PAGE,
  type AnyCheck,
  avoidingExpected,
  expectedOf,
  isBehindDialog,
  type Observation,
  type Kind,
  Lost,
  Malformed,
  quoted,
  readAll,
  readOne,
  stillThere,
  theOne,
  together,
  Unsure,
} from '../kind.js';

const MOST_HOLDERS = 200;
const CLOSE_IT = 'Close the dialog or menu first, unless it is the fault that it stays open.';

/** What an element is and says, and where it is. */
function described(session: PageSession, { sort, texts, box, inFrame, shell }: Seen): string {
  const words = texts[0] && !shell ? ` ${quoted(session, texts[0], 80)}` : '';
  const [x, y, width, height] = [box.x, box.y, box.width, box.height].map(Math.round);
  return `${sort}${words}, ${width}×${height} px at ${x},${y}${inFrame ? ' in a frame' : ''}`;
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
    const all = await readAll(session, check, { text: true });
    const seen = all.find((one) => one.visible);
    if (seen)
      return { matches: true, found: described(session, seen), seen, vacuous: seen.shell ? ANY_PAGE : undefined };
    const gone = await goneTarget(session, check);
    if (gone) return gone;
    const behind = all.find(isBehindDialog);
    const further = async (): Promise<string | undefined> => {
      const one = (await readAll(session, check, { text: true })).find((each) => each.visible);
      return one && described(session, one);
    };
    const scrolledTo = all.length === 0 ? await findByScrolling(session, check, true, further) : undefined;
    if (scrolledTo) return { matches: true, found: scrolledTo };
    if (behind && check.not) throw stillThere();
    const found = (behind ?? all.find((one) => one.hindrance !== 'hidden') ?? all[0])?.hindrance ?? 'not on the page';
    return { matches: false, found, advice: behind && CLOSE_IT, onHover: all.some(({ onHover }) => onHover) };
  },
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
    const {
      items: shown,
      rendered,
      reach,
    } = await readWhole(session, check, {}, (items) => comparison.test(Infinity) && items.length > limit);
    if (reach === 'endless') throw new Unsure(NO_END);
    const behind = rendered.filter(isBehindDialog);
    const holds = (number: number): boolean => comparison.test(number) !== (check.not ?? false);
    if (shown.length === 0 && holds(0) && !holds(behind.length)) throw stillThere();
    const wantsNone = comparison.test(0) && !comparison.test(1) && !check.not && !check.items;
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
    return { matches: comparison.test(shown.length), found, vacuous, seen: together(rendered), advice, onHover };
  },
};

async function pageTexts(session: PageSession, pastDialogs = false): Promise<string[]> {
  const frames = session.page.frames().map(async (frame) => {
    const read = (): Promise<string[]> =>
      frame
        .locator(':root')
        .first()
        .evaluateAll((all, asked) => __qa.read(all, asked)[0]?.texts ?? [], { text: true, pastDialogs });
    if (!frame.parentFrame()) return read();
    // A frame that has not begun to load has no document to ask, and one may go away while it is asked.
    if (frame.url() === '') return [];
    const hindrance = frame
      .frameElement()
      .then((element) => element.evaluate((one) => __qa.hindranceOf(one as Element)));
    return hindrance.then((one) => (!one || (pastDialogs && one === 'behind a dialog') ? read() : [])).catch(() => []);
  });
  return (await Promise.all(frames)).flat();
}

/** With no target, "exact" asks for a line or a box of its own. */
const piecesOf = (text: string): string[] => text.split('\n').flatMap((line) => [line, ...line.split(GAP)]);

function firstMatch(texts: string[], check: AnyCheck): string | undefined {
  const pieces = check.exact && !check.target ? texts.flatMap(piecesOf) : texts;
  return pieces.map((piece) => matchIn(piece, check)).find((line) => line !== undefined);
}

/** The elements whose text decides. Several may where any message will do, or where none may have the words. */
function deciding(all: Seen[], check: AnyCheck): Seen[] {
  if (check.not || check.notice || all.every(({ notice }) => notice)) return all;
  return [theOne(all)];
}

async function pastText(session: PageSession, check: AnyCheck): Promise<{ finding?: Observation; uncounted: boolean }> {
  const anywhere = { ...check, target: undefined };
  const showed = (await vanishedTexts(session, check)).filter(({ text }) => firstMatch([text], anywhere) !== undefined);
  const counted = showed.filter((one) => counts(check, one));
  const firstOf = async (some: TransientText[]): Promise<TransientText | undefined> =>
    check.target
      ? (await revisit(session, check, some)).find(([, seen]) => firstMatch(seen.texts, check) !== undefined)?.[0]
      : some[0];
  const match = await firstOf(counted);
  const doubted = match ? undefined : await firstOf(showed.filter(({ passing }) => check.not && passing));
  if (doubted) throw cameInPassing(session, doubted);
  return { finding: match && cameAndWent(session, check, match), uncounted: showed.length > counted.length };
}

async function lineOnShow(session: PageSession, check: AnyCheck, pastDialogs = false): Promise<string | undefined> {
  const elements = check.target && (await readAll(session, check, { text: true, pastDialogs }));
  return firstMatch(elements?.flatMap((one) => one.texts) ?? (await pageTexts(session, pastDialogs)), check);
}

async function isOnlyBehindDialog(session: PageSession, check: AnyCheck): Promise<boolean> {
  // The words may simply have come since the last look.
  return (await lineOnShow(session, check, true)) !== undefined && (await lineOnShow(session, check)) === undefined;
}

async function isOnHover({ page }: PageSession, check: AnyCheck): Promise<boolean> {
  const words = tidy(expectedOf(check));
  if (words === '') return false;
  const scope = check.target ? locatorOf(page, check.target) : page;
  const holders = scope.getByText(check.exact ? words : partly(words), { exact: check.exact });
  const texts = await holders.evaluateAll(
    (all, most) =>
      __qa.read(all.slice(0, most), {}).flatMap(({ onHover }, at) => (onHover ? all[at]!.textContent : [])),
    MOST_HOLDERS,
  );
  return firstMatch(texts, check) !== undefined;
}

export const text: Kind = {
  guide:
    'expected is in the visible text of target (default: the page), by whole words and case. exact:true: all of its text',
  target: 'optional',
  needs: ['expected'],
  readsContent: true,
  findsWords: true,
  data: wordsAsData(pageTexts),
  wordy: true,
  identifiesPage: true,
  locator: avoidingExpected,
  subject: (check) => (check.target ? 'text' : 'text of the page'),
  expectation: wordsExpected,
  matchesNothing: (check) => tidy(expectedOf(check)) === '' && check.exact === true,
  async look(session, check) {
    const elements = check.target ? deciding(await readAll(session, check, { text: true }), check) : [];
    const texts = check.target ? elements.flatMap((one) => one.texts) : await pageTexts(session);
    const line = firstMatch(texts, check);
    if (line !== undefined) {
      const seen = elements.find((one) => firstMatch(one.texts, check) !== undefined);
      const trivial =
        !check.target && /^[\p{L}\p{P}]?$/u.test(expectedOf(check).trim()) && expectedOf(check) < '\u2e80';
      const whole = seen && seen.texts[0]!.length <= 200 ? seen.texts.at(-1)! : line;
      return {
        matches: true,
        found: quoted(session, whole),
        seen,
        vacuous: trivial ? ANY_PAGE : emptyExpectation(check),
      };
    }
    const past = await pastText(session, check);
    if (past.finding) return past.finding;
    if (await isOnlyBehindDialog(session, check)) {
      if (check.not) throw stillThere();
      return { matches: false, found: 'only behind an open dialog or menu', advice: CLOSE_IT };
    }
    const further = async (): Promise<string | undefined> => {
      const match = await lineOnShow(session, check);
      return match && quoted(session, match);
    };
    // The whole text of a target is only what it renders.
    const isWhole = check.exact && elements.length > 0;
    const scrolledTo = isWhole ? undefined : await findByScrolling(session, check, elements.length > 1, further);
    if (scrolledTo) return { matches: true, found: scrolledTo };
    const other = [...session.transients.values()].findLast(
      (one) => one.notice && one.from >= session.since('action').time,
    );
    if (check.target && elements.length === 0) {
      if (!check.notice) throw new Lost('The element was not found.');
      const elsewhere = await text.look(session, { ...check, target: undefined });
      if (elsewhere.matches) throw new Lost(`The element was not found, but elsewhere: ${elsewhere.found}.`);
      return { matches: false, found: other ? `another message: ${quoted(session, other.text)}` : 'no such message' };
    }
    const [seen] = elements;
    const all = texts.join('\n');
    const near = nearestLine(all, expectedOf(check));
    let found = near ? `no such text (the closest is ${quoted(session, near)})` : 'no such text';
    if (seen && (seen.texts[0]!.length <= 300 || !near))
      found = seen.visible ? quoted(session, seen.texts.at(-1)!) : `nothing visible (${seen.hindrance})`;
    if (!seen && other && !check.not && tidy(other.text) !== near)
      found += `; a message said ${quoted(session, other.text)}`;
    let advice: string | undefined;
    if (past.uncounted) {
      advice = 'It showed for a moment and was replaced. Only if the ticket expects that, check with during:"action".';
    } else if (!check.exact && hasWords(all, expectedOf(check), { anyCase: true })) {
      advice =
        'It differs only in letter case. Unless the ticket is about case, withdraw this and check as the page writes it.';
    }
    return { matches: false, found, seen, advice, onHover: await isOnHover(session, check) };
  },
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
