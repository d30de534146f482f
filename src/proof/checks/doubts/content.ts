// What was not found may be on the page all the same: under a cover, out of a check's reach, or in other words.
import type { Locator } from 'playwright';
import { locatorOf, partly } from '../../locators/locate.js';
import type { PageSession } from '../../session/page-session.js';
import { findWords, hasWords, tidy } from '../../text/words.js';
import { type AnyCheck, type Doubt, expectedOf, quoted } from '../kind.js';
import { doubtAboutNamed } from './controls.js';
import { inNativeAlert } from './messages.js';

const MOST_READ = 20;

export const scopeOf = ({ page }: PageSession, { target }: AnyCheck): Locator =>
  target ? locatorOf(page, target) : page.locator('body');

/** With `words`, only an element that has them counts. */
async function underCover(elements: Locator, words?: string): Promise<Doubt | undefined> {
  const covered = await elements.evaluateAll(
    (all, most) => all.slice(0, most).flatMap((one) => (__qa.hindranceOf(one) === 'covered' ? __qa.textOf(one) : [])),
    MOST_READ,
  );
  if (!covered.some((text) => words === undefined || hasWords(text, words, { anyCase: true }))) return undefined;
  return {
    though: 'it is on the page, under something that covers it',
    remedy: 'If a user can get rid of the cover, do that and check again.',
  };
}

export async function inClosedRoot(scope: Locator, sought: string[]): Promise<Doubt | undefined> {
  const texts = await scope.evaluateAll((all) => __qa.closedTexts(all));
  if (!sought.some((words) => texts.some((text) => hasWords(text, words, { anyCase: true })))) return undefined;
  return {
    though: 'the words show in a closed shadow root, which no check can read',
    remedy: 'If they must not, judge it by a screenshot.',
  };
}

/** The last word in its other number, by the rules of English. */
export function otherNumbers(words: string): string[] {
  if (!/[a-z]{3}$/i.test(words)) return [];
  const singulars = [words.replace(/(?<!s)s$/i, ''), words.replace(/es$/i, ''), words.replace(/ies$/i, 'y')];
  return [`${words}s`, `${words}es`, words.replace(/y$/i, 'ies'), ...singulars].filter((one) => one !== words);
}

async function inOtherNumber(session: PageSession, scope: Locator, words: string): Promise<Doubt | undefined> {
  const others = otherNumbers(words);
  if (others.length === 0) return undefined;
  const text = await scope.evaluateAll((all) => all.map((one) => __qa.seenText(one)).join('\n'));
  const line = others.map((other) => findWords(text, other, { anyCase: true })).find(Boolean);
  if (!line) return undefined;
  return {
    though: `the page has ${quoted(session, line, 60)}`,
    remedy: 'If that must be absent too, check its words.',
  };
}

/** For the absence of a check's words. */
export async function doubtAboutWords(session: PageSession, check: AnyCheck): Promise<Doubt | undefined> {
  const [scope, words] = [scopeOf(session, check), tidy(expectedOf(check))];
  if (!check.not || check.exact || words === '') return undefined;
  const doubts = await Promise.all([
    underCover(scope.getByText(partly(words)), words),
    inClosedRoot(scope, [words]),
    inOtherNumber(session, scope, words),
  ]);
  return doubts.find(Boolean);
}

/** For the absence of a check's target. */
export async function doubtAboutTarget(session: PageSession, check: AnyCheck): Promise<Doubt | undefined> {
  const { name, text } = Array.isArray(check.target) ? check.target.at(-1)! : {};
  const doubts = await Promise.all([
    underCover(scopeOf(session, check)),
    inClosedRoot(session.page.locator('body'), [name ?? text ?? []].flat()),
    doubtAboutNamed(session, check),
  ]);
  return inNativeAlert(session, check) ?? doubts.find(Boolean);
}
