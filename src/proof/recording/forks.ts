import { PLACEHOLDER } from '../text/variables.js';
import { isStep } from './cases.js';
import type { Entry, StepEntry } from './entry.js';
import { outlastsPage, startsAfresh } from './prune.js';

/** Once a replay has come to the entry `at`, the case that opens at `from` need not wait for the entries between. */
export interface Fork {
  at: number;
  from: number;
}

/** What these set up belongs to one browser, and is not in a copy of its storage. */
const STAYS_BEHIND = new Set(['resize', 'media', 'simulate', 'tab']);

const reachesFurther = (entry: StepEntry): boolean => Boolean(entry.asked ?? entry.refused) || outlastsPage(entry);

function involvesOthers(entry: Entry): boolean {
  return 'check' in entry ? entry.check.kind === 'mail' : isStep(entry) && /^(role|mail)$/.test(entry.step.action);
}

const namesGivenBy = (entry: Entry): string[] =>
  isStep(entry) ? [...Object.keys(entry.learns ?? {}), ...(entry.step.action === 'read' ? [entry.step.name] : [])] : [];

function namesUsedBy(entry: Entry): string[] {
  const written = [...JSON.stringify(entry).matchAll(PLACEHOLDER)].map(([, , name]) => name!);
  return [...written, ...(('check' in entry && entry.check.remembers) || [])];
}

/** The cases from which on nothing writes, and nothing needs an earlier value or an earlier page. */
function freshStarts(entries: readonly Entry[]): Set<number> {
  const given = new Set(entries.flatMap(namesGivenBy));
  const starts = new Set<number>();
  const needed = new Set<string>();
  let pagesBack = 0;
  for (const [at, entry] of [...entries.entries()].reverse()) {
    for (const name of namesGivenBy(entry)) needed.delete(name);
    for (const name of namesUsedBy(entry)) if (given.has(name)) needed.add(name);
    if (!isStep(entry)) continue;
    if (entry.wrote || entry.refused) break;
    if (entry.step.action === 'back') pagesBack++;
    if (!startsAfresh(entry)) continue;
    // A page is always asked for, so a recording that does not say so here says so nowhere.
    const opensCase = at > 0 && 'case' in entries[at - 1]! && entry.asked;
    if (opensCase && needed.size === 0 && pagesBack === 0) starts.add(at - 1);
    pagesBack = Math.max(0, pagesBack - 1);
  }
  return starts;
}

/**
 * Where a case may begin early, in a copy of the browser: as soon as the steps before it have nothing more to ask of a
 * server or to store. The app so gets the same requests in the same order.
 */
export function forksIn(entries: readonly Entry[]): Fork[] {
  if (entries.some(involvesOthers)) return [];
  const starts = freshStarts(entries);
  const forks: Fork[] = [];
  let at: number | undefined;
  for (const [index, entry] of entries.entries()) {
    if (at !== undefined && starts.has(index)) forks.push({ at, from: index });
    if (!isStep(entry)) continue;
    if (STAYS_BEHIND.has(entry.step.action)) break;
    if (reachesFurther(entry)) at = index + 1;
  }
  return forks;
}
