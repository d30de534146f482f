import type { ElementHandle, Frame, Locator, Page } from 'playwright';
import { names } from '../in-page/name.js';
import { type Brief, type Proposer, proposer } from '../in-page/propose.js';
import { inPage } from '../in-page/script.js';
import { isPath } from './agents-own.js';
import { locatorOf } from './locate.js';
import type { PageSession } from '../session/page-session.js';
import type { Target } from './target.js';
import { textsOf } from '../text/variables.js';
import { hasWords, tidy } from '../text/words.js';

declare global {
  /** Exists in the browser only, in every frame of a session. */
  var __qaNames: Proposer;
}

export const NAMING_SCRIPT = inPage(`
  if (!window.__qaNames) Object.defineProperty(window, '__qaNames', { value: (${String(proposer)})((${String(names)})()) });
`);

export function briefFor(session: PageSession, purpose: Brief['purpose'], avoid: string[] = []): Brief {
  const own = Object.entries(session.options.variables).filter(
    ([name, value]) => name !== 'today' && value.length >= 4,
  );
  return { purpose, avoid, prefer: own.map(([, value]) => value) };
}

/** The elements that a locator means: the visible ones, if it has any. */
export async function elementsOf(locator: Locator): Promise<{ count: number; element?: ElementHandle }> {
  let one = locator;
  // A ref matches one at most, which is as well: `evaluateAll` does not know refs.
  const matches = await locator.count();
  if (matches > 1) {
    const shown = await locator.evaluateAll((all) => all.map((each) => __qa.isVisible(each)));
    const count = shown.filter(Boolean).length || matches;
    if (count !== 1) return { count };
    one = locator.nth(shown.indexOf(true));
  }
  const [element] = await one.elementHandles();
  return { count: element ? 1 : 0, element };
}

async function inFrame(
  session: PageSession,
  frame: Frame,
  element: ElementHandle,
  brief: Brief,
): Promise<Target | undefined> {
  const proposals = await element.evaluate((one, asked) => __qaNames.propose(one as Element, asked), brief);
  const isSecret = (text: string): boolean => session.options.redactor.redact(text) !== text;
  /** "The second Add button", which outlives more than a path through the document does. */
  let numbered: Target | undefined;
  for (const target of proposals) {
    if (textsOf(target).some(isSecret)) continue;
    if (numbered && isPath(target) && !target.some(({ containing }) => containing)) return numbered;
    // A frame finds elements just as a page does.
    const locator = locatorOf(frame as unknown as Page, target);
    const place = locator.evaluateAll((all, one) => [(all as Node[]).indexOf(one), all.length] as const, element);
    const [nth, count] = await place.catch(() => [-1, 0] as const);
    if (nth === 0 && count === 1) return target;
    const [part, inner] = target;
    if (nth >= 0 && !inner && (part!.name ?? part!.label ?? part!.placeholder)) numbered ??= [{ ...part, nth }];
  }
  return numbered;
}

/** A locator that was seen to find this element and no other. Undefined if the element went away meanwhile. */
export async function durableTarget(
  session: PageSession,
  element: ElementHandle,
  brief: Brief,
): Promise<Target | undefined> {
  const frame = await element.ownerFrame();
  const target = frame ? await inFrame(session, frame, element, brief) : undefined;
  if (!target || !frame?.parentFrame()) return target;
  const outer = await durableTarget(session, await frame.frameElement(), { ...brief, purpose: 'property' });
  return outer && [...outer.slice(0, -1), { ...outer.at(-1), frame: true }, ...target];
}

/** Adds the element's own text to a target that does without it, if the ticket quotes that text. */
export async function withQuotedText(
  session: PageSession,
  element: ElementHandle,
  target: Target,
  quotes: string[],
): Promise<Target> {
  const last = target.at(-1)!;
  const missing = quotes.filter((quote) => !textsOf(target).some((text) => hasWords(text, quote, { anyCase: true })));
  if (missing.length === 0 || last.containing !== undefined || last.nth !== undefined) return target;
  const text = tidy((await element.textContent()) ?? '');
  if (!missing.some((quote) => hasWords(text, quote, { anyCase: true, whole: true }))) return target;
  const named = [...target.slice(0, -1), { ...last, containing: text }];
  return (await locatorOf(session.page, named).count()) === 1 ? named : target;
}
