import type { Seen } from '../../in-page/read.js';
import type { PageSession } from '../../session/page-session.js';
import { findWords, GAP, hasWords, nearestLine, tidy } from '../../text/words.js';
import { vanishedTexts, cameAndWent, counts, goneTarget, revisit } from '../vanished-text.js';
import { comparisonOf } from '../comparison.js';
import {
  ANY_PAGE,
  type AnyCheck,
  avoidingExpected,
  expectedOf,
  type Observation,
  type Kind,
  Lost,
  Malformed,
  quoted,
  readAll,
  readOne,
  theOne,
  together,
} from '../kind.js';

export const visible: Kind = {
  guide: "target shows. For absence use not, with a selector such as getByRole('button',{name:'Delete'})",
  target: 'one',
  needs: [],
  readsContent: true,
  expectsTarget: true,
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
    const all = await readAll(session, check);
    const seen = all.find((one) => one.visible);
    if (seen) return { matches: true, found: 'visible', seen, vacuous: seen.shell ? ANY_PAGE : undefined };
    return (
      (await goneTarget(session, check)) ?? { matches: false, found: all.length > 0 ? 'hidden' : 'not on the page' }
    );
  },
};

export const count: Kind = {
  guide: 'visible matches of a selector, or items of a list/table ref. expected: 3, ">=1", "2..5"',
  target: 'many',
  needs: ['expected'],
  numeric: true,
  readsContent: true,
  locator: () => ({ purpose: 'content', avoid: [] }),
  countsMatches: () => true,
  subject: (check) => (check.items ? 'number of items' : 'number'),
  expectation: (check) => comparisonOf(expectedOf(check)).words,
  matchesNothing: (check) => comparisonOf(expectedOf(check)).test(0),
  async look(session, check) {
    const comparison = comparisonOf(expectedOf(check));
    const shown = (await readAll(session, check)).filter((one) => one.visible);
    const wantsNone = comparison.test(0) && !comparison.test(1) && !check.not && !check.items;
    const gone = wantsNone && shown.length === 0 ? await goneTarget(session, check) : undefined;
    if (gone) return { ...gone, matches: false };
    const vacuous = comparison.always || shown.some(({ shell }) => shell) ? ANY_PAGE : undefined;
    return { matches: comparison.test(shown.length), found: String(shown.length), vacuous, seen: together(shown) };
  },
};

export function wordsExpected(check: AnyCheck): string {
  return `${check.exact ? 'exactly ' : ''}"${expectedOf(check)}"`;
}

/** Case counts, except that text which must be absent is not let through for being written in another. */
export function matchIn(text: string, check: AnyCheck): string | undefined {
  return findWords(text, expectedOf(check), { whole: check.exact, anyCase: check.not && !check.exact });
}

export function emptyExpectation(check: AnyCheck): string | undefined {
  return !check.exact && hasWords('', expectedOf(check)) ? ANY_PAGE : undefined;
}

async function pageTexts(session: PageSession): Promise<string[]> {
  const frames = session.page.frames().map(async (frame) => {
    const read = (): Promise<string[]> =>
      frame
        .locator(':root')
        .first()
        .evaluateAll((all) => __qa.read(all, { text: true })[0]?.texts ?? []);
    if (!frame.parentFrame()) return read();
    // A frame that has not begun to load has no document to ask, and one may go away while it is asked.
    if (frame.url() === '') return [];
    const shown = frame.frameElement().then((element) => element.evaluate((one) => __qa.isVisible(one as Element)));
    return shown.then((is) => (is ? read() : [])).catch(() => []);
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
  const match = check.target
    ? (await revisit(session, check, counted)).find(([, seen]) => firstMatch(seen.texts, check) !== undefined)?.[0]
    : counted[0];
  return { finding: match && cameAndWent(session, check, match), uncounted: showed.length > counted.length };
}

export const text: Kind = {
  guide:
    'expected is in the visible text of target (default: the page), by whole words and case. exact:true: all of its text',
  target: 'optional',
  needs: ['expected'],
  readsContent: true,
  findsWords: true,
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
    if (check.target && elements.length === 0) {
      if (!check.notice) throw new Lost('The element was not found.');
      const elsewhere = await text.look(session, { ...check, target: undefined });
      if (elsewhere.matches) throw new Lost(`The element was not found, but elsewhere: ${elsewhere.found}.`);
      const other = [...session.transients.values()].findLast(
        (one) => one.notice && one.from >= session.since('action').time,
      );
      return { matches: false, found: other ? `another message: ${quoted(session, other.text)}` : 'no such message' };
    }
    const [seen] = elements;
    const all = texts.join('\n');
    const near = nearestLine(all, expectedOf(check));
    let found = near ? `not there; nearest: ${quoted(session, near)}` : 'not there';
    if (seen && (seen.texts[0]!.length <= 300 || !near))
      found = seen.visible ? quoted(session, seen.texts.at(-1)!) : 'nothing visible';
    let advice: string | undefined;
    if (past.uncounted) {
      advice = 'It showed for a moment and was replaced. Only if the ticket expects that, check with during:"action".';
    } else if (!check.exact && hasWords(all, expectedOf(check), { anyCase: true })) {
      advice =
        'It differs only in letter case. Unless the ticket is about case, withdraw this and check as the page writes it.';
    }
    return { matches: false, found, seen, advice };
  },
};

export const value: Kind = {
  guide: "a field's whole value, or chosen option",
  target: 'one',
  needs: ['expected'],
  takes: ['list'],
  locator: avoidingExpected,
  subject: () => 'value',
  expectation: (check) => `"${expectedOf(check)}"`,
  matchesNothing: (check) => expectedOf(check) === '',
  async look(session, check) {
    const seen = await readOne(session, check, { value: true, states: true });
    if (seen.password) {
      if (expectedOf(check) !== '') throw new Malformed('A password is never read. Check state "empty" instead.');
      return { matches: seen.states!.empty!, found: seen.states!.empty ? '""' : 'a hidden password', seen };
    }
    if (!seen.values)
      throw new Malformed('The element has no value. Check its text, or its state if it is a checkbox.');
    const matches = seen.values.some((one) => tidy(one) === tidy(expectedOf(check)));
    return { matches, found: quoted(session, seen.values[0]!), seen };
  },
};
