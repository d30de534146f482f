import type { ElementHandle } from 'playwright';
import type { Check } from './check.js';
import { briefFor, durableTarget, elementsOf } from '../locators/durable.js';
import type { Brief } from '../in-page/propose.js';
import { kindOf } from './catalog.js';
import { expectedOf, Malformed } from './kind.js';
import { locatorOf } from '../locators/locate.js';
import { isFragile, refIn, targetOf, withinRef } from '../locators/selector.js';
import { whyNoneIsMeant } from '../locators/whole-words.js';
import type { AgentPageSession } from '../session/agent-page-session.js';
import type { Target } from '../locators/target.js';
import { hasWords } from '../text/words.js';

/** What a check's target, as the agent gave it, comes to. A gone toast's ref can turn `visible` into `text`. */
export type Aim = Partial<Pick<Check, 'target' | 'items' | 'notice' | 'kind' | 'expected'>>;

const NOTICE = /alert|status"|toast|snack|notif|flash|notice|error/i;
const LISTS =
  'table,tbody,ul,ol,select,[role=list],[role=table],[role=grid],[role=rowgroup],[role=listbox],[role=tablist]';

export function noElement(given: string, lookalike?: string): Malformed {
  return new Malformed(
    refIn(given)
      ? `Ref ${given} is no longer on the page. Take a new snapshot, or use a selector.`
      : `"${given}" matches no element. ${lookalike ? `The page has ${lookalike}.` : 'Use a ref from a new snapshot.'}`,
  );
}

export function ambiguous(given: string, count: number): Malformed {
  return new Malformed(`"${given}" matches ${count} elements. Use a ref, or a selector that matches one.`);
}

function briefOf(session: AgentPageSession, check: Check): Brief {
  const { purpose, avoid } = kindOf(check).locator?.(check) ?? { purpose: 'property', avoid: [] };
  return briefFor(session, purpose, avoid);
}

function fromPast(session: AgentPageSession, given: string, check: Check): Aim {
  const past = session.pastRef(refIn(given)!);
  const [words] = past?.texts ?? [];
  if (!past || !words) throw noElement(given);
  const { time } = session.since(check.during ?? 'action');
  const transient = [...session.transients.values()].findLast(
    ({ from, until, text }) => from >= time && until !== undefined && hasWords(text, words, { anyCase: true }),
  );
  if (transient && kindOf(check).findsWords) {
    const hasRole = transient.html.includes(`role="${past.role}"`) && /^(alert|status)$/.test(past.role);
    return hasRole ? { target: [{ role: past.role }], notice: true } : {};
  }
  if (!kindOf(check).expectsTarget || !(check.not || transient)) throw noElement(given);
  if (!check.not)
    return {
      kind: 'text',
      expected: transient!.text.split('\n').find((line) => hasWords(line, words, { anyCase: true })) ?? words,
    };
  // A row that is still there with another status must not pass for gone.
  if (past.role === 'row')
    return {
      target: [{ role: 'row', containing: past.texts.find((text) => text !== past.name && /\w/.test(text)) ?? words }],
    };
  return { target: [past.name ? { role: past.role, name: past.name } : { text: words, partial: true }] };
}

async function fromElement(session: AgentPageSession, element: ElementHandle, check: Check): Promise<Aim | undefined> {
  const [target, { notice, isItem }] = await Promise.all([
    durableTarget(session, element, briefOf(session, check)),
    element.evaluate((one: Element) => ({
      notice: __qa.isNotice(one),
      isItem: one.matches('tr,td,th,li,a,button,option'),
    })),
  ]);
  if (!target) return undefined;
  if (kindOf(check).target === 'many') {
    if (isItem) throw new Malformed('Give the ref of the whole list or table, or a selector that matches every item.');
    return { target, items: true };
  }
  if (!kindOf(check).findsWords || !notice) return { target };
  // Where a toast hangs in the document depends on which others are showing.
  return target.length === 1 && target[0]!.css?.startsWith('html') ? {} : { target, notice };
}

/** A ref means nothing in another browser, so one that starts a chain gives way to a durable target. */
async function targetWithoutRef(session: AgentPageSession, given: string, check: Check): Promise<Target> {
  const [ref, rest] = withinRef(given) ?? [];
  if (!ref) return targetOf(given);
  const { element } = await elementsOf(session.locate(ref)).catch(() => ({ element: undefined }));
  const outer = element && (await durableTarget(session, element, { ...briefOf(session, check), purpose: 'property' }));
  if (!outer) throw noElement(ref);
  return [...outer, ...targetOf(rest!)];
}

interface Matches {
  /** Of the visible ones, if there are any. */
  count: number;
  /** The target spells out what the check expects. */
  betrays: boolean;
  notice: boolean;
}

/** Runs in the page. */
function matchesInPage(all: Element[], [target, brief]: [Target, Brief]): Matches {
  const shown = all.filter((one) => __qa.isVisible(one));
  const meant = shown.length > 0 ? shown : all;
  return {
    count: meant.length,
    betrays: meant.length <= 1 && __qaNames.betrays(target, meant[0], brief),
    notice: (meant.length === 1 ? meant : all).every((one) => __qa.isNotice(one)),
  };
}

async function fromSelector(session: AgentPageSession, given: string, check: Check): Promise<Aim> {
  const target = await targetWithoutRef(session, given, check);
  const locator = locatorOf(session.page, target);
  const kind = kindOf(check);
  const isText = kind.findsWords === true;
  if (kind.countsMatches?.(check)) return { target };
  if (kind.target === 'many') {
    const items = await locator.evaluateAll((all, lists) => all.length === 1 && all[0]!.matches(lists), LISTS);
    return { target, ...(items && { items }) };
  }
  const brief = briefOf(session, check);
  const look = (): Promise<Matches> => locator.evaluateAll(matchesInPage, [target, brief] as [Target, Brief]);
  let found = await look();
  if (found.count === 0 && found.betrays) {
    const appears = locator.first().waitFor({ state: 'attached', timeout: session.options.checkMs });
    found = await appears.then(look, () => found);
    if (found.count === 0) {
      throw new Malformed(
        `"${given}" matches nothing, and has the expected value in it, so a wrong value would look like a missing element. Use a ref or another selector${isText ? ', or no target' : ''}.`,
      );
    }
  }

  const { count, betrays } = found;
  const notice = isText && (count > 0 ? found.notice : NOTICE.test(JSON.stringify(target.at(-1))));
  const mismatch = await whyNoneIsMeant(session, locator, target);
  if (mismatch && kind.expectsTarget) return { target };
  if (mismatch) throw new Malformed(mismatch);
  if (count > 1 && !notice && !(isText && check.not)) throw ambiguous(given, count);
  const element = count === 1 && (betrays || isFragile(target)) && (await elementsOf(locator)).element;
  const better = element ? await fromElement(session, element, check) : undefined;
  return better ?? { target, ...(notice && { notice }) };
}

/** Turns the agent's ref or selector into a durable target. `check` has its values filled in. */
export async function aim(session: AgentPageSession, given: string, check: Check): Promise<Aim> {
  if (!refIn(given)) return fromSelector(session, given, check);
  const { element } = await elementsOf(session.locate(given)).catch(() => ({ element: undefined }));
  const found = element && (await fromElement(session, element, check));
  if (found) return found;
  await session.page.evaluate(() => __qa.flush());
  if (kindOf(check).findsWords && expectedOf(check) === '') throw noElement(given);
  return fromPast(session, given, check);
}
