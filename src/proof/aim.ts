import type { ElementHandle } from 'playwright';
import type { Check } from './check.js';
import { briefFor, durableTarget, elementsOf } from './durable.js';
import type { Brief } from './in-page/propose.js';
import { KINDS } from './kinds/catalog.js';
import { expectedOf, Malformed } from './kinds/kind.js';
import { locatorOf } from './locate.js';
import { isFragile, refIn, targetOf } from './selector.js';
import type { Stage } from './stage.js';
import type { Target } from './target.js';
import { hasWords } from './words.js';

/** What a check's target, as the agent gave it, comes to. A gone toast's ref can turn `visible` into `text`. */
export type Aim = Partial<Pick<Check, 'target' | 'items' | 'notice' | 'kind' | 'expected'>>;

const NOTICE = /alert|status"|toast|snack|notif|flash|notice|error/i;
const LISTS =
  'table,tbody,ul,ol,select,[role=list],[role=table],[role=grid],[role=rowgroup],[role=listbox],[role=tablist]';

export function noElement(given: string): Malformed {
  return new Malformed(
    refIn(given)
      ? `Ref ${given} is no longer on the page. Take a new snapshot, or use a selector.`
      : `"${given}" matches no element. Use a ref from a new snapshot.`,
  );
}

export function ambiguous(given: string, count: number): Malformed {
  return new Malformed(`"${given}" matches ${count} elements. Use a ref, or a selector that matches one.`);
}

function briefOf(stage: Stage, check: Check): Brief {
  if (check.kind === 'visible') return briefFor(stage, 'identity');
  const expected = [check.expected ?? []].flat();
  if (/^(text|value|order)$/.test(check.kind)) return briefFor(stage, 'content', expected);
  if (check.kind === 'count') return briefFor(stage, 'content');
  return briefFor(stage, 'property', check.kind !== 'attribute' ? [] : check.name === 'href' ? ['href'] : expected);
}

function fromPast(stage: Stage, given: string, check: Check): Aim {
  const past = stage.pastRefs.find(refIn(given)!);
  const [words] = past?.texts ?? [];
  if (!past || !words) throw noElement(given);
  const { time } = stage.since(check.during ?? 'action');
  const sighting = [...stage.sightings.values()].findLast(
    ({ from, until, text }) => from >= time && until !== undefined && hasWords(text, words, { anyCase: true }),
  );
  if (sighting && check.kind === 'text') {
    const hasRole = sighting.html.includes(`role="${past.role}"`) && /^(alert|status)$/.test(past.role);
    return hasRole ? { target: [{ role: past.role }], notice: true } : {};
  }
  if (check.kind !== 'visible' || !(check.not || sighting)) throw noElement(given);
  if (!check.not)
    return {
      kind: 'text',
      expected: sighting!.text.split('\n').find((line) => hasWords(line, words, { anyCase: true })) ?? words,
    };
  // A row that is still there with another status must not pass for gone.
  if (past.role === 'row')
    return {
      target: [{ role: 'row', containing: past.texts.find((text) => text !== past.name && /\w/.test(text)) ?? words }],
    };
  return { target: [past.name ? { role: past.role, name: past.name } : { text: words, partial: true }] };
}

async function fromElement(stage: Stage, element: ElementHandle, check: Check): Promise<Aim | undefined> {
  const [target, { notice, isItem }] = await Promise.all([
    durableTarget(stage, element, briefOf(stage, check)),
    element.evaluate((one: Element) => ({
      notice: __qa.isNotice(one),
      isItem: one.matches('tr,td,th,li,a,button,option'),
    })),
  ]);
  if (!target) return undefined;
  if (KINDS[check.kind].target === 'many') {
    if (isItem) throw new Malformed('Give the ref of the whole list or table, or a selector that matches every item.');
    return { target, items: true };
  }
  if (check.kind !== 'text' || !notice) return { target };
  // Where a toast hangs in the document depends on which others are showing.
  return target.length === 1 && target[0]!.css?.startsWith('html') ? {} : { target, notice };
}

async function fromSelector(stage: Stage, given: string, check: Check): Promise<Aim> {
  const target = targetOf(given);
  const locator = locatorOf(stage.page, target);
  if (check.kind === 'count' || (check.kind === 'visible' && check.not)) return { target };
  if (check.kind === 'order') {
    const items = await locator.evaluateAll((all, lists) => all.length === 1 && all[0]!.matches(lists), LISTS);
    return { target, ...(items && { items }) };
  }
  const brief = briefOf(stage, check);
  const spellsOut = (): Promise<boolean> =>
    stage.page.evaluate(([a, b]) => __qaNames.betrays(a, undefined, b), [target, brief] as [Target, Brief]);
  let { count, element } = await elementsOf(locator);
  if (count === 0 && (await spellsOut())) {
    const appears = locator.first().waitFor({ state: 'attached', timeout: stage.options.checkMs });
    ({ count, element } = await appears.then(
      () => elementsOf(locator),
      () => ({ count: 0, element: undefined }),
    ));
    if (count === 0) {
      throw new Malformed(
        `"${given}" matches nothing, and has the expected value in it, so a wrong value would look like a missing element. Use a ref or another selector${check.kind === 'text' ? ', or no target' : ''}.`,
      );
    }
  }
  const isText = check.kind === 'text';
  if (!element) {
    const notice =
      isText &&
      (count > 0
        ? await locator.evaluateAll((all) => all.every((one) => __qa.isNotice(one)))
        : NOTICE.test(JSON.stringify(target.at(-1))));
    if (count > 1 && !notice && !(isText && check.not)) throw ambiguous(given, count);
    return { target, ...(notice && { notice }) };
  }
  const { betrays, notice } = await element.evaluate(
    (one: Element, [a, b]) => ({ betrays: __qaNames.betrays(a, one, b), notice: __qa.isNotice(one) }),
    [target, brief] as [Target, Brief],
  );
  const better = betrays || isFragile(target) ? await fromElement(stage, element, check) : undefined;
  return better ?? { target, ...(isText && notice && { notice }) };
}

/** Turns the agent's ref or selector into a durable target. `check` has its values filled in. */
export async function aim(stage: Stage, given: string, check: Check): Promise<Aim> {
  if (!refIn(given)) return fromSelector(stage, given, check);
  const { element } = await elementsOf(stage.locate(given)).catch(() => ({ element: undefined }));
  const found = element && (await fromElement(stage, element, check));
  if (found) return found;
  await stage.page.evaluate(() => __qa.flush());
  if (check.kind === 'text' && expectedOf(check) === '') throw noElement(given);
  return fromPast(stage, given, check);
}
