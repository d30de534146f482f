import type { Entry, StepEntry } from './journal.js';

const isStep = (entry: Entry): entry is StepEntry => 'step' in entry;
const setsWindow = ({ step }: StepEntry): boolean => step.action === 'resize' || step.action === 'media';

/** A step that only goes somewhere or looks. Typing, or a "Cancel" button, may be what the next page is checked for. */
function onlyWanders(entry: Entry): boolean {
  if (!isStep(entry) || entry.wrote || entry.stored || entry.learns) return false;
  const { step } = entry;
  if (step.action === 'click') return /^(link|tab)$/.test(step.target.at(-1)?.role ?? '') && !step.modifiers;
  return ['goto', 'back', 'hover', 'wait'].includes(step.action);
}

/** A hash may change without a new document, so what came before it can still matter. */
function startsAfresh(entry: Entry): boolean {
  return isStep(entry) && entry.step.action === 'goto' && !entry.step.url.includes('#');
}

function withoutUnusedIds(entry: Entry, used: string): Entry {
  if (!isStep(entry) || !entry.learns) return entry;
  const { learns, ...rest } = entry;
  const kept = Object.entries(learns).filter(([name]) => used.includes(`{{${name}}}`));
  return kept.length > 0 ? { ...rest, learns: Object.fromEntries(kept) } : rest;
}

/** Drops what no check needs: detours before a `goto`, and steps after the last check unless they undo writes. */
export function prune(entries: Entry[]): Entry[] {
  const lastCheck = entries.findLastIndex((entry) => !isStep(entry));
  if (lastCheck < 0) return [];
  const needed = entries.slice(
    0,
    Math.max(
      lastCheck,
      entries.findLastIndex((entry) => isStep(entry) && entry.wrote),
    ) + 1,
  );
  const used = JSON.stringify(needed);
  const kept: Entry[] = [];
  let [inDetour, needsHistory] = [false, false];
  for (const entry of needed.map((one) => withoutUnusedIds(one, used)).reverse()) {
    if (inDetour && onlyWanders(entry)) continue;
    kept.push(entry);
    // `back` depends on every page before it, and a tab's index on every link that opened one.
    needsHistory ||= isStep(entry) && (entry.step.action === 'back' || entry.step.action === 'tab');
    inDetour = !needsHistory && (startsAfresh(entry) || (inDetour && isStep(entry) && setsWindow(entry)));
  }
  return kept.reverse();
}
