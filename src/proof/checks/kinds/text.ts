import type { Locator } from 'playwright';
import type { Question, Seen } from '../../in-page/read.js';
import { locatorOf, partly } from '../../locators/locate.js';
import type { PageSession, TransientText } from '../../session/page-session.js';
import { GAP, hasWords, nearestLine, tidy } from '../../text/words.js';
import {
  vanishedTexts,
  cameAndWent,
  cameInPassing,
  counts,
  ONLY_GONE,
  restsOnLeftover,
  revisit,
} from '../vanished-text.js';
import { emptyExpectation, matchIn, wordsExpected } from '../matching.js';
import { findByScrolling } from '../whole-list.js';
import { doubtAboutWords } from '../doubts/content.js';
import { doubtAboutFound, ONLY_IN_MESSAGE, onlyStruckOut, wasTyped } from '../doubts/found.js';
import { assertNotNegated } from '../negation.js';
import { wordsAsData } from '../moved.js';
import {
  ANY_PAGE,
  type AnyCheck,
  avoidingExpected,
  expectedOf,
  CLOSE_IT,
  type Observation,
  type Kind,
  Lost,
  quoted,
  readAll,
  stillThere,
  theOne,
  Unsure,
} from '../kind.js';

const MOST_HOLDERS = 200;
const IN_FIELD =
  "The field has it, as its value or an option. Use kind value, or for what a list offers a target such as option 'Name'.";

type Way = Pick<Question, 'pastDialogs' | 'legible' | 'withoutMessages'>;

/** Words that cannot be made out have not gone either. */
const wayFor = ({ not }: AnyCheck): Way => ({ legible: !not });

async function pageTexts(session: PageSession, way: Way = {}): Promise<string[]> {
  const frames = session.page.frames().map(async (frame) => {
    const read = (): Promise<string[]> =>
      frame
        .locator(':root')
        .first()
        .evaluateAll((all, asked) => __qa.read(all, asked)[0]?.texts ?? [], { text: true, ...way });
    if (!frame.parentFrame()) return read();
    // A frame that has not begun to load has no document to ask, and one may go away while it is asked.
    if (frame.url() === '') return [];
    const hindrance = frame
      .frameElement()
      .then((element) => element.evaluate((one) => __qa.hindranceOf(one as Element)));
    return hindrance
      .then((one) => (!one || (way.pastDialogs && one === 'behind a dialog') ? read() : []))
      .catch(() => []);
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

async function lineOnShow(session: PageSession, check: AnyCheck, way = wayFor(check)): Promise<string | undefined> {
  const elements = check.target && (await readAll(session, check, { text: true, ...way }));
  return firstMatch(elements?.flatMap((one) => one.texts) ?? (await pageTexts(session, way)), check);
}

/** What keeps a user from reading words that are on the page. */
async function obstacleTo(session: PageSession, check: AnyCheck): Promise<'dialog' | 'ink' | undefined> {
  const shows = async (way?: Way): Promise<boolean> => (await lineOnShow(session, check, way)) !== undefined;
  if (!(await shows({ pastDialogs: true }))) return undefined;
  const isIllegible = !check.not && (await shows({}));
  // The words may simply have come since the last look.
  if (await shows()) return undefined;
  return isIllegible ? 'ink' : 'dialog';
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

/** What was typed into fields is no text, and nor are the options of a closed list. */
async function isInField(fields: Locator, check: AnyCheck): Promise<boolean> {
  const held = await fields.evaluateAll(
    (all, most) =>
      all
        .filter((one) => one.matches('input,textarea,select') && !__qa.isPassword(one))
        .slice(0, most)
        .filter(__qa.isSeen)
        .flatMap((one) =>
          one instanceof HTMLSelectElement ? [...one.options].map(({ label }) => label) : (__qa.valuesOf(one) ?? []),
        ),
    MOST_HOLDERS,
  );
  return tidy(expectedOf(check)) !== '' && firstMatch(held, check) !== undefined;
}

/** A toast that names a new item does not show that the list has it. */
async function isOnlyInMessage(session: PageSession, check: AnyCheck, { past }: Observation): Promise<boolean> {
  if (check.target || (check.during ?? 'now') !== 'now' || !wasTyped(session, expectedOf(check))) return false;
  const says = ({ notice, text: said }: TransientText): boolean => notice && firstMatch([said], check) !== undefined;
  if (!past && ![...session.transients.values()].some(says)) return false;
  return (await lineOnShow(session, check, { withoutMessages: true })) === undefined;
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
    const way = wayFor(check);
    const mayBeLeftover = !check.not && (await restsOnLeftover(session, check));
    const elements = check.target ? deciding(await readAll(session, check, { text: true, ...way }), check) : [];
    const texts = check.target ? elements.flatMap((one) => one.texts) : await pageTexts(session, way);
    const line = firstMatch(texts, check);
    if (line !== undefined) {
      assertNotNegated(session, check, texts);
      const seen = elements.find((one) => firstMatch(one.texts, check) !== undefined);
      const trivial =
        !check.target && /^[\p{L}\p{P}]?$/u.test(expectedOf(check).trim()) && expectedOf(check) < '\u2e80';
      const whole = seen && seen.texts[0]!.length <= 200 ? seen.texts.at(-1)! : line;
      return {
        matches: true,
        found: quoted(session, whole),
        seen,
        leaving: mayBeLeftover && (await lineOnShow(session, check, { ...way, withoutMessages: true })) === undefined,
        vacuous: trivial ? ANY_PAGE : emptyExpectation(check),
        doubt: doubtAboutFound(session, check, texts),
      };
    }
    const aimed = check.target && locatorOf(session.page, check.target);
    if (check.not && aimed && (await isInField(aimed, check))) throw new Unsure(IN_FIELD);
    const past = await pastText(session, check);
    const said = session.transients.get(past.finding?.past ?? '')?.text;
    if (said) assertNotNegated(session, check, [said]);
    if (past.finding) return past.finding;
    const alert = check.target ? undefined : firstMatch(session.alertsSince(check.during ?? 'action'), check);
    if (alert !== undefined && check.not)
      return { matches: true, final: true, found: `a native alert said ${quoted(session, alert)}`, advice: ONLY_GONE };
    const obstacle = await obstacleTo(session, check);
    if (obstacle === 'ink') return { matches: false, found: 'only blurred, or in the colour of its background' };
    if (obstacle) {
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
    const fields = (aimed ?? session.page).locator('input,textarea,select');
    const [inField, onHover] = await Promise.all([isInField(fields, check), isOnHover(session, check)]);
    if (inField) found += '; a field has it, as its value or an option';
    let advice: string | undefined;
    if (alert !== undefined) {
      advice = 'A native alert said it. If that will do, withdraw this and use kind dialog.';
    } else if (past.uncounted) {
      advice = 'It showed for a moment and was replaced. Only if the ticket expects that, check with during:"action".';
    } else if (!check.exact && hasWords(all, expectedOf(check), { anyCase: true })) {
      advice =
        'It differs only in letter case. Unless the ticket is about case, withdraw this and check as the page writes it.';
    }
    return { matches: false, found, seen, advice, onHover };
  },
  async doubt(session, check, finding) {
    if (check.not) return doubtAboutWords(session, check);
    return (await isOnlyInMessage(session, check, finding))
      ? ONLY_IN_MESSAGE
      : onlyStruckOut(session, check, finding.found);
  },
};
