import type { ElementHandle, Page } from 'playwright';
import { textsOf } from '../text/variables.js';
import { hasWords, wordsOf } from '../text/words.js';
import { locatorOf } from './locate.js';
import { isFragile, refIn, targetOf, withinRef } from './selector.js';
import type { Target } from './target.js';

const SENTENCE = 8;

/** Whether a target counts its way through the document, which any change of layout upsets. */
export const isPath = (target: Target): boolean =>
  target.some(({ css = '', nth }) => nth !== undefined || /:nth-(child|of-type)|^html\b|( > .*){2}/.test(css));

/** Runs in the page. Whether a row has one of the texts that none of the rows beside it has. "Delete" is no such text. */
function isAloneWith([row]: Element[], texts: string[]): boolean {
  const others = [...(row?.parentElement?.children ?? [])].filter((one) => one !== row);
  const has = (one: Element, text: string): boolean => one.textContent.toLowerCase().includes(text.toLowerCase());
  return others.length > 0 && texts.some((text) => has(row!, text) && !others.some((one) => has(one, text)));
}

/**
 * The agent's own selector, where it says more than the one found for its element: "the first" is meant, whichever
 * that is next time. `ours` are the test's own values and the ticket's quotes: a row that has one is found by it.
 * `read` are the values that the agent has read and named in the selector, which will be others next time.
 */
export async function agentsOwn(
  page: Page,
  given: string,
  element: ElementHandle,
  found: Target,
  { ours, read }: { ours: string[]; read: string[] },
): Promise<Target | undefined> {
  if (refIn(given) || withinRef(given)) return undefined;
  const own = targetOf(given);
  const names = (target: Target, value: string): boolean =>
    textsOf(target).some((text) => text.includes(value) || hasWords(text, value, { anyCase: true }));
  const isSame = (): Promise<boolean> =>
    locatorOf(page, own).evaluateAll((all, one) => all.length === 1 && all[0] === one, element);
  if (read.some((value) => textsOf(own).some((text) => text.includes(value))) && (await isSame())) return own;
  if (ours.some((value) => names(found, value) && !names(own, value))) return undefined;
  const meansAnEnd = own.some(({ nth }) => nth === 0 || nth === -1);
  // A sentence that the agent reached without naming it is content, which may be another next time.
  const isUnnamed = (text = ''): boolean => wordsOf(text).length >= SENTENCE && !names(own, text);
  // A row goes by its sentence all the same, unless the agent gave other words: in its place may be another's data.
  const row = found.findIndex(({ containing }) => isUnnamed(containing));
  const hasOwnWords = async (): Promise<boolean> =>
    (row === found.length - 1 && own.some(({ containing }) => containing !== undefined)) ||
    locatorOf(page, found.slice(0, row + 1)).evaluateAll(
      isAloneWith,
      own.flatMap(({ containing, text }) => containing ?? text ?? []),
    );
  const meansAPlace =
    (isPath(own) || !isFragile(own)) &&
    (found.some(({ text }) => isUnnamed(text)) || (row >= 0 && (await hasOwnWords())));
  if (!meansAPlace && (isFragile(own) || !(meansAnEnd || isPath(found)))) return undefined;
  return (await isSame()) ? own : undefined;
}
