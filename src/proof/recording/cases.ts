import type { Entry, StepEntry } from './entry.js';

/** One try at one criterion. Without a criterion it holds the steps between cases: looking around, or undoing. */
export interface Case {
  criterion?: number;
  title?: string;
  unchanged?: boolean;
  entries: Exclude<Entry, { case: unknown }>[];
}

export const isStep = (entry: Entry): entry is StepEntry => 'step' in entry;

/** A case ends with its last check. Where none was opened, the steps that lead to a criterion's checks make one. */
export function casesOf(entries: readonly Entry[]): Case[] {
  const cases: Case[] = [];
  let steps: StepEntry[] = [];
  let opened: Omit<Case, 'entries'> | undefined;
  let current: Case | undefined;
  for (const entry of entries) {
    if (isStep(entry)) {
      steps.push(entry);
      continue;
    }
    if ('case' in entry) {
      cases.push({ entries: steps });
      [opened, current] = [entry.case, undefined];
    } else {
      const { criterion } = entry.check;
      if (current?.criterion !== criterion) {
        current = { ...(opened?.criterion === criterion && opened), criterion, entries: [] };
        cases.push(current);
      }
      current.entries.push(...steps, entry);
    }
    steps = [];
  }
  return [...cases, { entries: steps }].filter((one) => one.entries.length > 0);
}

/** The criteria that have a check among the entries. */
export function criteriaIn(entries: readonly Entry[]): number[] {
  return [...new Set(entries.flatMap((entry) => ('check' in entry ? entry.check.criterion : [])))];
}

/** The wanted cases. The steps of the others stay, between cases, for `prune` to judge. */
export function keepCases(cases: Case[], isWanted: (one: Case & { criterion: number }) => boolean): Entry[] {
  const isKept = (one: Case): one is Case & { criterion: number } =>
    one.criterion !== undefined && isWanted(one as Case & { criterion: number });
  const end = cases.findLastIndex(isKept) + 1;
  const wrote = cases.slice(0, end).some(({ entries }) => entries.some((entry) => isStep(entry) && entry.wrote));
  // What follows is needed only to undo, and nothing has to be undone for cases that are left out.
  const isCut = !wrote && cases.slice(end).some(({ criterion }) => criterion !== undefined);
  return cases
    .slice(0, isCut ? end : undefined)
    .flatMap((one) =>
      isKept(one)
        ? [{ case: { criterion: one.criterion, title: one.title, unchanged: one.unchanged } }, ...one.entries]
        : one.entries.filter(isStep),
    );
}

export function keepCriteria(entries: readonly Entry[], criteria: readonly number[]): Entry[] {
  return keepCases(casesOf(entries), ({ criterion }) => criteria.includes(criterion));
}
