// Playwright finds "Follow" in "Unfollow", and "Ann" in Joanna's row. A target's words are meant as words.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Locator, Page } from 'playwright';
import { escapeRegExp } from '../../escape-regexp.js';
import type { Mismatch, SoughtWords } from '../in-page/mismatch.js';
import type { PageSession } from '../session/page-session.js';
import { clip, LETTER, negationOf, tidy } from '../text/words.js';
import { type Finder, locatorOf, wordsOfPattern } from './locate.js';
import { IN_QUOTES, unescaped } from './quotes.js';
import type { Target } from './target.js';

const FIRST_WORD = new RegExp(`^(?:${LETTER})+`, 'u');
const LAST_WORD = new RegExp(`(?:${LETTER})+$`, 'u');
const HAS_TEXT = new RegExp(`:(?:has-)?text\\(${IN_QUOTES.source}\\)`, 'gsu');

/** The texts that a target lets be a piece of an element's. An exported spec gives it as code, so its calls are listened to. */
export function piecesIn(target: Target | Finder): string[] {
  const pieces: string[] = [];
  const note = (method: string, [first, options = {}]: unknown[]): void => {
    const { name, exact } = options as { name?: unknown; exact?: boolean };
    const words = method === 'getByRole' ? name : /^getBy(Text|Label|Placeholder)$/.test(method) && first;
    if (words instanceof RegExp) pieces.push(wordsOfPattern.get(words) ?? '');
    else if (typeof words === 'string' && !exact) pieces.push(words);
    else if (method === 'locator' && typeof first === 'string' && !first.includes(':not('))
      pieces.push(...[...first.matchAll(HAS_TEXT)].map(([, , quoted]) => unescaped(quoted!)));
  };
  const listener: object = new Proxy(
    {},
    {
      get:
        (_nothing, method) =>
        (...given: unknown[]) => (note(String(method), given), listener),
    },
  );
  locatorOf(listener as Page, target);
  return pieces.map(tidy).filter(Boolean);
}

export function soughtWords({ variables }: PageSession, target: Target | Finder): SoughtWords[] {
  const values = new Set(Object.values(variables));
  // A variable is often joined to a word, as in user{{unique}}.
  const neighbourOf = (edge = ''): string | undefined =>
    values.has(edge) ? undefined : /^\d+$/.test(edge) ? '\\d' : /^\p{L}+$/u.test(edge) ? `(?!\\d)${LETTER}` : undefined;
  return piecesIn(target).map((words) => {
    const before = neighbourOf(FIRST_WORD.exec(words)?.[0]);
    const after = neighbourOf(LAST_WORD.exec(words)?.[0]);
    const piece = escapeRegExp(words).replaceAll(' ', '\\s+');
    return {
      piece,
      whole: `${before ? `(?<!${before})` : ''}${piece}${after ? `s?(?!${after})` : ''}`,
      negation: negationOf(words).source,
    };
  });
}

/** A piece of a secret would not be known for one. */
export function wordsShown({ options }: PageSession, { words, within }: Mismatch): string {
  return within.some((text) => options.redactor.redact(text) !== text) ? 'other words' : `"${clip(tidy(words), 80)}"`;
}

/** Why none of a locator's matches is what its target's words mean, if none is. A hidden word may well tell a row from others. */
export async function whyNoneIsMeant(
  session: PageSession,
  locator: Locator,
  target: Target | Finder,
): Promise<string | undefined> {
  const sought = soughtWords(session, target);
  if (sought.length === 0) return undefined;
  const all = await locator.evaluateAll((found, asked) => {
    // Where some matches show, those are the ones that would be used.
    const shown = found.filter((one) => __qa.isVisible(one));
    return __qa.mismatches(shown.length > 0 ? shown : found, asked);
  }, sought);
  const isWrong = (one?: Mismatch): boolean => one !== undefined && one.how !== 'hidden';
  if (all.length === 0 || !all.every(isWrong)) return undefined;
  return `The target's words are there only as a piece of ${wordsShown(session, all[0]!)}. If you mean that, give all of it.`;
}

/** Waits until a step's target has its words whole, and throws if it does not come to that. */
export async function untilWordsAreWhole(
  session: PageSession,
  target: Target | Finder,
  timeout: number,
): Promise<void> {
  if (piecesIn(target).length === 0) return;
  const [element, deadline] = [locatorOf(session.page, target), Date.now() + timeout];
  await element.first().waitFor({ state: 'attached', timeout });
  for (let why; (why = await whyNoneIsMeant(session, element, target)); await sleep(50))
    if (Date.now() >= deadline) throw new Error(why);
}
