import { casesOf, isStep } from './cases.js';
import type { Entry, StepEntry } from './entry.js';

const setsWindow = ({ step }: StepEntry): boolean => ['resize', 'media', 'simulate'].includes(step.action);

/** Whether what a step did is still there once another page is opened. */
export const outlastsPage = (entry: StepEntry): boolean => Boolean(entry.wrote ?? entry.stored) || setsWindow(entry);

/** A step that only goes somewhere or looks. Typing, or a "Cancel" button, may be what the next page is checked for. */
function onlyWanders({ step }: StepEntry): boolean {
  if (step.action === 'click') return /^(link|tab)$/.test(step.target.at(-1)?.role ?? '') && !step.modifiers;
  return ['goto', 'back', 'hover', 'wait'].includes(step.action);
}

/** A hash may change without a new document, so what came before it can still matter. */
export const startsAfresh = ({ step }: StepEntry): boolean => step.action === 'goto' && !step.url.includes('#');

function usedIds({ learns = {} }: StepEntry, text: string): NonNullable<StepEntry['learns']> | undefined {
  const used = Object.entries(learns).filter(([name]) => text.includes(`{{${name}}}`));
  return used.length > 0 ? Object.fromEntries(used) : undefined;
}

function isUsedBy(later: Entry[], name: string): boolean {
  return later.some(
    (entry) =>
      ('check' in entry && entry.check.remembers?.includes(name)) || JSON.stringify(entry).includes(`{{${name}}}`),
  );
}

/**
 * The entries that the cases need. Before a page is opened afresh, steps between cases go, and so do a case's own
 * detours. Steps after the last check go unless they undo writes.
 */
export function neededEntries(entries: readonly Entry[]): Entry[] {
  if (!entries.some((entry) => 'check' in entry)) return [];
  const upToEnd = entries.slice(
    0,
    entries.findLastIndex((entry) => 'check' in entry || (isStep(entry) && entry.wrote)) + 1,
  );
  const betweenCases = new Set(casesOf(entries).flatMap((one) => (one.criterion === undefined ? one.entries : [])));
  const text = JSON.stringify(upToEnd);
  const kept: Entry[] = [];
  let inDetour = false;
  let needsHistory = false;
  for (const entry of upToEnd.toReversed()) {
    if (isStep(entry) && entry.step.action === 'read') {
      if (!isUsedBy(kept, entry.step.name)) continue;
      // Like a check, it needs the steps that led to its page.
      inDetour = false;
    } else if (isStep(entry)) {
      const isIdle = (betweenCases.has(entry) || onlyWanders(entry)) && !outlastsPage(entry) && !usedIds(entry, text);
      if (inDetour && isIdle) continue;
      // `back` depends on every page before it, and a tab's index on every link that opened one.
      needsHistory ||= entry.step.action === 'back' || entry.step.action === 'tab';
      inDetour = !needsHistory && (startsAfresh(entry) || (inDetour && setsWindow(entry)));
    } else if ('check' in entry) inDetour = false;
    kept.push(entry);
  }
  return kept.reverse();
}

/** The needed entries, less the generated ids that nothing uses. */
export function prune(entries: readonly Entry[]): Entry[] {
  const needed = neededEntries(entries);
  const text = JSON.stringify(needed);
  return needed.map((entry) => (isStep(entry) && entry.learns ? { ...entry, learns: usedIds(entry, text) } : entry));
}
