import type { Page } from 'playwright';
import { around } from '../../box.js';
import type { Brief } from '../in-page/propose.js';
import type { Check, CheckDraft } from './check.js';
import type { Question, Seen } from '../in-page/read.js';
import { despiteAriaHidden, locatorOf, type Playable } from '../locators/locate.js';
import { soughtWords, wordsShown } from '../locators/whole-words.js';
import type { PageSession } from '../session/page-session.js';
import type { Replacement } from '../text/observed.js';
import { clip, tidy } from '../text/words.js';

export type AnyCheck = Playable<Check>;

/** One look at the page. `matches` is the plain sense of the check, before `not`. */
export interface Observation {
  matches: boolean;
  found: string;
  /** Waiting cannot change it. */
  final?: boolean;
  /** The transient text that it is about, which is no longer on show. */
  past?: string;
  /** It matches only by an earlier action's toast, which is about to go. */
  leaving?: boolean;
  /** It would come out otherwise with the controls that show only on hover. */
  onHover?: boolean;
  /** The element to mark. */
  seen?: Seen;
  vacuous?: string;
  advice?: string;
  /** What this very look found against it, should the check hold. */
  doubt?: Doubt;
}

/** Why a check may have held for another reason than its agent meant. */
export interface Doubt {
  /** A clause, to follow "It holds, though". */
  though: string;
  /** A sentence that begins with "If". */
  remedy: string;
  /** It is that the target may be wrong, which one that has matched before is not. */
  isOfTarget?: boolean;
  /** It is that something like the target shows. */
  isOfLookalike?: boolean;
  /** It depends on where the pointer is. */
  isOfPointer?: boolean;
}

/** How a kind's expectation may be a piece of the page's data. */
export interface DataTraits {
  /** The texts of a stored check that may have been seen on the page, and not stated by the ticket. */
  literals(check: AnyCheck): string[];
  /** After a failure: what now stands where the observed parts did. An empty text: other data, but no one value. */
  replacements(session: PageSession, check: AnyCheck, finding: Observation): Promise<Replacement[]>;
}

/** All that there is to know about one kind of check. No other file asks which kind a check has. */
export interface Kind {
  /** One line for the agent. Every model request pays for it. */
  guide: string;
  target: 'one' | 'many' | 'optional' | 'none';
  /** Fields that a request must have. */
  needs: ('expected' | 'name' | 'other')[];
  /** What else it reads. `list`: several expected values. */
  takes?: ('name' | 'list' | 'values')[];
  /** Reads a request as a model is likely to have meant it, which may be as another kind. */
  interpret?(draft: CheckDraft): CheckDraft;
  /** What its target's locator is for, and the texts that it must not lean on. The default is a property. */
  locator?(check: AnyCheck): Pick<Brief, 'purpose' | 'avoid'>;
  /** A field that holds a word of the check's own language, whatever a variable happens to hold. */
  keyword?: 'expected' | 'name';
  /** `expected` is read as a number, so nothing can be said of it while a variable stands there. */
  numeric?: boolean;
  /** `expected` is code, so no value is ever written into it. The kind binds the variables that it names. */
  expression?: boolean;
  data?: DataTraits;
  /** What it loads on demand, which an exported spec must have installed. */
  packages?: string[];
  /** Those that only some checks of the kind need. */
  packagesFor?(check: AnyCheck): string[];
  /** It reads what has happened and not the page, so it works while a dialog blocks that. */
  readsEvents?: boolean;
  /** It is about content, which may be missing only because the page's data has not come. */
  readsContent?: boolean;
  /** It looks for the words of `expected` in what shows, messages that are gone included. */
  findsWords?: boolean;
  /** That the target shows is itself what is expected. */
  expectsTarget?: boolean;
  /** It makes its point in words, which a criterion would have in common with it. */
  wordy?: boolean;
  /** When it holds, it shows that this is the page that was meant, even an error page. */
  identifiesPage?: boolean;
  /** Whether a selector that matches nothing, or many, is a result and not a mistake. */
  countsMatches?(check: AnyCheck): boolean;
  /** What is looked at, such as "text". */
  subject(check: AnyCheck): string;
  /** What is expected, before `not`. Throws a `Malformed` if the check makes no sense. */
  expectation(check: AnyCheck): string;
  /** Whether a page with nothing on it would match. */
  matchesNothing?(check: AnyCheck): boolean;
  look(session: PageSession, check: AnyCheck): Promise<Observation>;
  /** Asked once the check has held, for what takes a look of its own. */
  doubt?(session: PageSession, check: AnyCheck, finding: Observation): Promise<Doubt | undefined>;
}

/** The look could not tell. Another may. */
export class Unsure extends Error {}

/** The target matches no element, or several. */
export class Lost extends Unsure {}

/** The check itself is wrong. The message says how to put it right. */
export class Malformed extends Error {}

export const ANY_PAGE = 'it would hold on any page';

export function expectedOf(check: AnyCheck): string {
  return [check.expected ?? ''].flat().join(', ');
}

/** For a kind whose `expected` is optional: a model may send an empty one. */
export function withoutEmpty(draft: CheckDraft): CheckDraft {
  return draft.expected === '' ? { ...draft, expected: undefined } : draft;
}

/** For a kind that reads an element's content, which therefore cannot be how the element is found. */
export function avoidingExpected(check: AnyCheck): Pick<Brief, 'purpose' | 'avoid'> {
  return { purpose: 'content', avoid: [check.expected ?? []].flat() };
}

/** Page text for a message. Redacted before it is cut, or half a secret would get through. */
export function quoted(session: PageSession, text: string, length?: number): string {
  return `"${clip(session.options.redactor.redact(tidy(text)), length)}"`;
}

export const isBehindDialog = ({ hindrance }: Seen): boolean =>
  hindrance === 'behind a dialog' || hindrance === 'out of reach';

export const CLOSE_IT = 'Close the dialog or menu first, unless it is the fault that it stays open.';

/** What a dialog keeps from view is neither there for a user nor gone. */
export const stillThere = (): Unsure =>
  new Unsure(
    'It is still on the page, where an open dialog or menu keeps it from view. Close that, or target the dialog.',
  );

/** A message that does not show is not red to anyone, nor is such a button on offer. */
export function assertShown({ hindrance, onHover }: Seen): void {
  if (hindrance === 'hidden' && !onHover) throw new Unsure('The element is hidden.');
}

export const onlyNegated = (shown: string): Unsure =>
  new Unsure(`The words show only as ${shown}. If that is right, give all of it. If not, check that it is absent.`);

/** A rate limit, or a gateway with nothing behind it. A 500 comes from the app's own code, and can be the defect. */
export const UNAVAILABLE = new Set([429, 502, 503, 504]);

/** An image is broken by the app's own answer, and not by an outage, a simulation or the guard. */
export function assertImageWasServed({ host }: PageSession, { brokenSource }: Seen): void {
  const events = host.log.filter((one) => 'url' in one && one.url === brokenSource);
  const answer = events.findLast((one) => one.type === 'response');
  if (events.length > 0 && (!answer || UNAVAILABLE.has(answer.status)))
    throw new Unsure('The image could not be fetched from the app just then.');
}

async function readOn(
  session: PageSession,
  page: Page,
  { target, items }: AnyCheck,
  question: Question,
): Promise<Seen[]> {
  const whole = { ...question, items, sought: soughtWords(session, target!) };
  const matches = await locatorOf(page, target!).evaluateAll((all, asked) => __qa.read(all, asked), whole);
  const negated = matches.find(({ visible, mismatch }) => visible && mismatch?.how === 'negated');
  if (negated && !question.loosely) throw onlyNegated(wordsShown(session, negated.mismatch!));
  return matches;
}

/** What the check's target matches. If none of that shows, a role also finds what a modal or a hover would show, as CSS does. */
export async function readAll(
  session: PageSession,
  check: AnyCheck,
  question: Question = {},
  page = session.page,
): Promise<Seen[]> {
  const target = check.target!;
  const matches = await readOn(session, page, check, question);
  const mayHaveRole = typeof target === 'function' || target.some(({ role }) => role);
  if (!mayHaveRole || matches.some(({ visible }) => visible)) return matches;
  const isWithinReach = (seen: Seen): boolean => isBehindDialog(seen) || seen.onHover;
  const more = (await readOn(session, despiteAriaHidden(page), check, question)).filter(isWithinReach);
  return more.length > matches.filter(isWithinReach).length
    ? [...matches.filter((seen) => !isWithinReach(seen)), ...more]
    : matches;
}

/** The one element that a check is about. Hidden twins, such as a mobile menu's, do not make it ambiguous. */
export function theOne(all: Seen[]): Seen {
  const rendered = all.filter(({ hindrance }) => hindrance !== 'hidden');
  const candidates = [all.filter(({ visible }) => visible), rendered].find((some) => some.length > 0) ?? all;
  if (candidates.length === 1) return candidates[0]!;
  throw new Lost(all.length === 0 ? 'The element was not found.' : `The target matches ${candidates.length} elements.`);
}

/** A field behind a modal does not stand in for one that the modal lacks. */
export async function readOne(session: PageSession, check: AnyCheck, question: Question = {}): Promise<Seen> {
  const seen = theOne(await readOn(session, session.page, check, question));
  if (seen.inClosedDialog) throw new Unsure('The element is in a dialog that is not open.');
  return seen;
}

/** Picks the one of `choices` that a text names, in any case or spelling with hyphens. */
export function choose<T extends string>(field: string, text: string, choices: readonly T[]): T {
  const plain = (word: string): string => word.toLowerCase().replace(/[^a-z]/g, '');
  const choice = choices.find((one) => plain(one) === plain(text));
  if (!choice) throw new Malformed(`${field} must be one of: ${choices.join(', ')}.`);
  return choice;
}

/** The visible items of a list as one thing, for a screenshot to mark. */
export function together(items: Seen[]): Seen | undefined {
  const [first, ...rest] = items.filter(({ visible, inFrame }) => visible && !inFrame);
  if (!first) return undefined;
  return { ...first, box: rest.map(({ box }) => box).reduce(around, first.box), notice: false };
}
