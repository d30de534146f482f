// A check must be able to fail: a case whose checks all held before its actions shows nothing about them.
import { kindOf } from '../proof/checks/catalog.js';
import { type Case, casesOf, isStep } from '../proof/recording/cases.js';
import type { Entry } from '../proof/recording/entry.js';
import type { MadeCheck, Transcript } from '../proof/recording/transcript.js';

type Shown = Pick<Transcript, 'entries' | 'checks'>;

/** That a field holds what was just typed into it is true of any field. */
function echoesInput({ check, at }: MadeCheck, entries: Shown['entries']): boolean {
  const last = entries.slice(0, at).findLast(isStep)?.step;
  const readsField = check.target !== undefined && !kindOf(check).readsContent;
  return readsField && last?.action === 'type' && last.text === check.expected;
}

/** What a case's checks show of its actions: a change, nothing, or nothing as it had no action or was meant to have none. */
function effectOf(tried: Case, { entries, checks }: Shown): 'change' | 'idle' | 'none' {
  const own = checks.filter(
    (made) => made.withdrawn === undefined && tried.entries.some((entry) => entry === entries[made.at]),
  );
  if (own.some(({ result }) => result.outcome === 'failed')) return 'change';
  const held = own.filter(({ result }) => result.outcome === 'held');
  if (held.some((made) => made.heldBefore === false && !echoesInput(made, entries))) return 'change';
  return !tried.unchanged && held.some(({ heldBefore }) => heldBefore) ? 'idle' : 'none';
}

/** Whether the case that was tried last shows nothing about its actions. */
export function isLastCaseIdle(shown: Shown): boolean {
  const last = casesOf(shown.entries).findLast(({ criterion }) => criterion !== undefined);
  return last !== undefined && effectOf(last, shown) === 'idle';
}

/** The entries, with the idle cases of these criteria marked as those in which nothing may change. */
export function withUnchanged(shown: Shown, criteria: number[]): Entry[] {
  const { entries } = shown;
  const idle = casesOf(entries).filter((one) => criteria.includes(one.criterion!) && effectOf(one, shown) === 'idle');
  const firsts = new Map(idle.map((one) => [one.entries[0] as Entry, one]));
  return entries.flatMap((entry, at): Entry[] => {
    if ('case' in entry && firsts.has(entries[at + 1]!)) return [];
    const { criterion, title } = firsts.get(entry) ?? {};
    return criterion ? [{ case: { criterion, title, unchanged: true } }, entry] : [entry];
  });
}

/** Why a criterion's cases cannot carry a pass: they act, and none shows that acting changed anything. */
export function whyIdle(shown: Shown, number: number): string | undefined {
  const effects = casesOf(shown.entries).flatMap((tried) => (tried.criterion === number ? effectOf(tried, shown) : []));
  if (!effects.includes('idle') || effects.includes('change')) return undefined;
  return `The checks of criterion ${number} held before their actions too, so they would hold if those did nothing. Check what the actions change, such as what is no longer shown. If the point is that nothing changes, say so in \`unchanged\`.`;
}
