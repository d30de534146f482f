// What was found may not be what was meant: an echo of the tester's input, an old price, a placeholder.
import { isOwnUrl } from '../../../browser/guard/trust.js';
import type { Seen } from '../../in-page/read.js';
import { partly } from '../../locators/locate.js';
import { piecesIn } from '../../locators/whole-words.js';
import type { PageSession } from '../../session/page-session.js';
import { readiness, stayCalm } from '../../session/readiness.js';
import { BROKEN_VALUE, GAP, hasWords, type Place, placesOfWords, tidy } from '../../text/words.js';
import { type AnyCheck, type Doubt, expectedOf, quoted } from '../kind.js';
import { scopeOf } from './content.js';

const MOST_READ = 20;
/** A longer text is prose, or a whole card, in which a word such as "null" or "failed" may be about anything. */
const LONGEST_REMARK = 120;
const LONGEST_VALUE = 24;
const AMOUNT = /^\s*(\p{Sc}\s?\d|\d[\d.,]*\s?(\p{Sc}|%|$))/u;
/** A dash after a word sets things apart. One that begins a line, a box or a value may be a minus. */
const LONE_MINUS = new RegExp(`(^|[:(${GAP}])\\s*-[\\s${GAP}]+$`);
/** How a page repeats what it was asked for, or turns it down. These words only ever raise a doubt. */
const ECHO =
  /\b(results? for|search(ed|ing)? for|no (\w+ ){0,2}(results?|match\w*|found)|not found|nothing|could ?n[o']t|can[no']+t|unable to|failed|invalid|already)\b/i;

/** The first place of the words, if `isOdd` holds for every one. */
function onlyWhere(texts: string[], words: string, isOdd: (place: Place) => boolean): Place | undefined {
  let first: Place | undefined;
  for (const text of texts)
    for (const place of placesOfWords(text, words, { anyCase: true })) {
      if (!isOdd(place)) return undefined;
      first ??= place;
    }
  return first;
}

const boxOf = ({ before, match, after }: Place): string => before.split(GAP).at(-1)! + match + after.split(GAP)[0]!;

/** With the box on either side, if that is as short as a value. */
function boxAndValuesOf(place: Place): string {
  const valueAmong = (boxes: string[]): string => {
    const nearest = boxes.slice(1).map(tidy).find(Boolean) ?? '';
    return nearest.length <= LONGEST_VALUE ? nearest : '';
  };
  const [left, right] = [place.before.split(GAP).reverse(), place.after.split(GAP)].map(valueAmong);
  return tidy(`${left} ${boxOf(place)} ${right}`);
}

const isShortWith = (sign: RegExp, text: string): boolean => text.length <= LONGEST_REMARK && sign.test(text);

export const wasTyped = ({ typed }: PageSession, words: string): boolean =>
  tidy(words) !== '' && [...typed].some((text) => hasWords(text, words, { anyCase: true }));

function echoOf(session: PageSession, texts: string[], words: string): Doubt | undefined {
  const isEcho = (place: Place): boolean => isShortWith(ECHO, boxOf({ ...place, match: ' ' }));
  const echo = wasTyped(session, words) && onlyWhere(texts, words, isEcho);
  if (!echo) return undefined;
  return {
    though: `what was typed shows only in ${quoted(session, boxOf(echo), 80)}`,
    remedy: 'If it has to be in a list or on a card, aim at that. If you mean that remark, give more of its words.',
  };
}

const brokenIn = (session: PageSession, text: string): Doubt => ({
  though: `it shows as ${quoted(session, text, 80)}`,
  remedy: 'If a value belongs there, check that value.',
});

/** For the words of a check, which were found in some texts. */
export function doubtAboutFound(session: PageSession, check: AnyCheck, texts: string[]): Doubt | undefined {
  const words = expectedOf(check);
  if (check.not || tidy(words) === '') return undefined;
  if (AMOUNT.test(words) && onlyWhere(texts, words, ({ before }) => LONE_MINUS.test(before)))
    return { though: 'the amount shows only after a minus', remedy: 'If its sign matters, check it with the minus.' };
  const isBroken = (place: Place): boolean => isShortWith(BROKEN_VALUE, boxAndValuesOf({ ...place, match: ' ' }));
  const broken = onlyWhere(texts, words, isBroken);
  return broken ? brokenIn(session, boxAndValuesOf(broken)) : echoOf(session, texts, words);
}

/** For typed words that a check found in a message, and nowhere else on the page. */
export const ONLY_IN_MESSAGE: Doubt = {
  though: 'what was typed shows only in a message',
  remedy: 'If it has to be in a list or on a card, aim at that. If you mean the message, give more of its words.',
};

/** Runs in the page. */
function areStruck(all: Element[], most: number): boolean {
  const shown = all.slice(0, most).filter(__qa.isSeen);
  return (
    shown.length > 0 && shown.every((one) => __qa.shownStyle(one, 'text-decoration-line').includes('line-through'))
  );
}

/** For an amount that a check found. */
export async function onlyStruckOut(session: PageSession, check: AnyCheck, found: string): Promise<Doubt | undefined> {
  const words = tidy(expectedOf(check));
  // An old price has the new one beside it.
  if (!/^\p{Sc}\s?[\d.,]+$|^[\d.,]+\s?\p{Sc}$/u.test(words) || !/\d/.test(found.replace(words, ''))) return undefined;
  if (!(await scopeOf(session, check).getByText(partly(words)).evaluateAll(areStruck, MOST_READ))) return undefined;
  return { though: 'the amount is struck out', remedy: 'If it has to be the price now, check that with a rule.' };
}

/** For a target that was found among these elements. */
export function doubtAboutShown(session: PageSession, { not, target }: AnyCheck, shown: Seen[]): Doubt | undefined {
  if (not || shown.length === 0) return undefined;
  const namesOption = /option/.test(typeof target === 'function' ? String(target) : JSON.stringify(target));
  if (!namesOption && shown.every(({ unchosen }) => unchosen))
    return {
      though: 'it is only an option of a closed list, and is not chosen',
      remedy: "If it has to be on offer, aim at option 'Name'. If it has to be chosen, use kind value.",
    };
  const texts = shown.map(({ texts: [text = ''] }) => text);
  const sought = piecesIn(target!);
  const isBroken = (text: string): boolean => isShortWith(BROKEN_VALUE, text);
  if (texts.every(isBroken) && !sought.some(isBroken)) return brokenIn(session, texts[0]!);
  return sought.map((words) => echoOf(session, texts, words)).find(Boolean);
}

/** For elements that were counted. */
export function doubtAboutCounted(shown: Seen[]): Doubt | undefined {
  if (shown.some(({ brokenSource }) => brokenSource))
    return {
      though: 'an image among them could not be loaded',
      remedy: 'If they have to show, check the state loaded.',
    };
  if (shown.length < 2 || !shown.every(({ pulses }) => pulses)) return undefined;
  return {
    though: 'they have no words and pulse, as placeholders do while a page loads',
    remedy: 'If they have to be content, check words of theirs.',
  };
}

/** For the address of a page. */
export async function doubtAboutPage(session: PageSession, check: AnyCheck): Promise<Doubt | undefined> {
  if (check.not || !isOwnUrl(session.host.site, session.page.url())) return undefined;
  let state = await readiness(session, 0);
  if (state.blank) {
    await stayCalm(session, Date.now() + session.options.checkMs);
    state = await readiness(session, 0);
  }
  if (!state.unloaded) return undefined;
  return { though: state.unloaded, remedy: 'If the page has to work, check something that it shows.' };
}
