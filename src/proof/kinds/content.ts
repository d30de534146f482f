import type { Seen } from '../in-page/read.js';
import type { Scene } from '../scene.js';
import { findWords, GAP, hasWords, nearestLine, tidy } from '../words.js';
import { bygone, cameAndWent, counts, goneTarget, revisit } from './bygone.js';
import { comparisonOf } from './comparison.js';
import {
  ANY_PAGE,
  type AnyCheck,
  expectedOf,
  type Finding,
  type Kind,
  Lost,
  Malformed,
  quoted,
  readAll,
  readOne,
  theOne,
  together,
} from './kind.js';

export const visible: Kind = {
  target: 'one',
  needs: [],
  subject: () => 'visibility',
  expectation: () => 'visible',
  async look(scene, check) {
    const all = await readAll(scene, check);
    const seen = all.find((one) => one.visible);
    if (seen) return { matches: true, found: 'visible', seen, vacuous: seen.shell ? ANY_PAGE : undefined };
    return (await goneTarget(scene, check)) ?? { matches: false, found: all.length > 0 ? 'hidden' : 'not on the page' };
  },
};

export const count: Kind = {
  target: 'many',
  needs: ['expected'],
  subject: (check) => (check.items ? 'number of items' : 'number'),
  expectation: (check) => comparisonOf(expectedOf(check)).words,
  matchesNothing: (check) => comparisonOf(expectedOf(check)).test(0),
  async look(scene, check) {
    const comparison = comparisonOf(expectedOf(check));
    const shown = (await readAll(scene, check)).filter((one) => one.visible);
    const wantsNone = comparison.test(0) && !comparison.test(1) && !check.not && !check.items;
    const gone = wantsNone && shown.length === 0 ? await goneTarget(scene, check) : undefined;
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

async function pageTexts(scene: Scene): Promise<string[]> {
  const frames = scene.page.frames().map(async (frame) => {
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

async function pastText(scene: Scene, check: AnyCheck): Promise<{ finding?: Finding; uncounted: boolean }> {
  const anywhere = { ...check, target: undefined };
  const showed = (await bygone(scene, check)).filter(({ text }) => firstMatch([text], anywhere) !== undefined);
  const counted = showed.filter((one) => counts(check, one));
  const match = check.target
    ? (await revisit(scene, check, counted)).find(([, seen]) => firstMatch(seen.texts, check) !== undefined)?.[0]
    : counted[0];
  return { finding: match && cameAndWent(scene, check, match), uncounted: showed.length > counted.length };
}

export const text: Kind = {
  target: 'optional',
  needs: ['expected'],
  subject: (check) => (check.target ? 'text' : 'text of the page'),
  expectation: wordsExpected,
  matchesNothing: (check) => tidy(expectedOf(check)) === '' && check.exact === true,
  async look(scene, check) {
    const elements = check.target ? deciding(await readAll(scene, check, { text: true }), check) : [];
    const texts = check.target ? elements.flatMap((one) => one.texts) : await pageTexts(scene);
    const line = firstMatch(texts, check);
    if (line !== undefined) {
      const seen = elements.find((one) => firstMatch(one.texts, check) !== undefined);
      const trivial =
        !check.target && /^[\p{L}\p{P}]?$/u.test(expectedOf(check).trim()) && expectedOf(check) < '\u2e80';
      const whole = seen && seen.texts[0]!.length <= 200 ? seen.texts.at(-1)! : line;
      return {
        matches: true,
        found: quoted(scene, whole),
        seen,
        vacuous: trivial ? ANY_PAGE : emptyExpectation(check),
      };
    }
    const past = await pastText(scene, check);
    if (past.finding) return past.finding;
    if (check.target && elements.length === 0) {
      if (!check.notice) throw new Lost('The element was not found.');
      const elsewhere = await text.look(scene, { ...check, target: undefined });
      if (elsewhere.matches) throw new Lost(`The element was not found, but elsewhere: ${elsewhere.found}.`);
      const other = [...scene.sightings.values()].findLast(
        (one) => one.notice && one.from >= scene.since('action').time,
      );
      return { matches: false, found: other ? `another message: ${quoted(scene, other.text)}` : 'no such message' };
    }
    const [seen] = elements;
    const all = texts.join('\n');
    const near = nearestLine(all, expectedOf(check));
    let found = near ? `not there; nearest: ${quoted(scene, near)}` : 'not there';
    if (seen && (seen.texts[0]!.length <= 300 || !near))
      found = seen.visible ? quoted(scene, seen.texts.at(-1)!) : 'nothing visible';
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
  target: 'one',
  needs: ['expected'],
  subject: () => 'value',
  expectation: (check) => `"${expectedOf(check)}"`,
  matchesNothing: (check) => expectedOf(check) === '',
  async look(scene, check) {
    const seen = await readOne(scene, check, { value: true, states: true });
    if (seen.password) {
      if (expectedOf(check) !== '') throw new Malformed('A password is never read. Check state "empty" instead.');
      return { matches: seen.states!.empty!, found: seen.states!.empty ? '""' : 'a hidden password', seen };
    }
    if (!seen.values)
      throw new Malformed('The element has no value. Check its text, or its state if it is a checkbox.');
    const matches = seen.values.some((one) => tidy(one) === tidy(expectedOf(check)));
    return { matches, found: quoted(scene, seen.values[0]!), seen };
  },
};
