// Playwright finds "Follow" in "Unfollow", and "Ann" in Joanna's row. A target's words are meant as words.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Locator, Page } from 'playwright';
import { escapeRegExp } from '../../escape-regexp.js';
import type { SoughtWords } from '../in-page/longer-word.js';
import type { PageSession } from '../session/page-session.js';
import { LETTER, tidy } from '../text/words.js';
import { type Finder, locatorOf, wordsOfPattern } from './locate.js';
import { IN_QUOTES, unescaped } from './quotes.js';
import type { Target } from './target.js';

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
  return piecesIn(target).flatMap((words) => {
    const before = neighbourOf(new RegExp(`^(?:${LETTER})+`, 'u').exec(words)?.[0]);
    const after = neighbourOf(new RegExp(`(?:${LETTER})+$`, 'u').exec(words)?.[0]);
    if (!before && !after) return [];
    const piece = escapeRegExp(words).replaceAll(' ', '\\s+');
    return { piece, whole: `${before ? `(?<!${before})` : ''}${piece}${after ? `s?(?!${after})` : ''}` };
  });
}

/** The longer word in which a locator's matches have their target's words, if none has them whole. */
export async function onlyInLongerWord(locator: Locator, sought: SoughtWords[]): Promise<string | undefined> {
  if (sought.length === 0) return undefined;
  return locator.evaluateAll((all, asked) => {
    const longer = __qa.longerWords(all, asked);
    return longer.includes(undefined) ? undefined : longer[0];
  }, sought);
}

export const inLongerWord = ({ options }: PageSession, word: string): string =>
  `The target's words are there only as a piece of "${options.redactor.redact(word)}".`;

/** Waits until a step's target has its words whole, and throws if it does not come to that. */
export async function untilWordsAreWhole(
  session: PageSession,
  target: Target | Finder,
  timeout: number,
): Promise<void> {
  const [sought, element] = [soughtWords(session, target), locatorOf(session.page, target)];
  const deadline = Date.now() + timeout;
  if (sought.length > 0) await element.first().waitFor({ state: 'attached', timeout });
  for (let word; (word = await onlyInLongerWord(element, sought)); await sleep(50))
    if (Date.now() >= deadline) throw new Error(inLongerWord(session, word));
}
