// What differs between two runs, criterion by criterion. Shared with the page's script.
import type { Verdict } from '../record/schema.js';
import { count, oneLine } from './words.js';

export interface RunOutline {
  runId: string;
  startedAt: string;
  baseUrl: string;
  tickets: {
    id: string;
    title: string;
    verdict: Verdict;
    jobIds: string[];
    criteria: { text: string; verdict: Verdict; decided: boolean; why: string }[];
  }[];
}

/** A criterion in one of the runs. `number` counts from 1. */
export interface Side {
  number: number;
  verdict: Verdict;
  why: string;
}

export const CHANGE_WORDS = {
  broken: 'Newly failing',
  changed: 'Otherwise changed',
  mended: 'Now passing',
  failing: 'Failing in both',
  added: 'Only in the second run',
  removed: 'Only in the first run',
} as const;

export interface Difference {
  change: keyof typeof CHANGE_WORDS;
  ticket: string;
  title: string;
  text: string;
  before?: Side | undefined;
  after?: Side | undefined;
}

export interface Comparison {
  before: Omit<RunOutline, 'tickets'>;
  after: Omit<RunOutline, 'tickets'>;
  differences: Difference[];
  /** How many other criteria have the same verdict in both. */
  same: number;
}

type Listed = Pick<Difference, 'ticket' | 'title' | 'text'> & { side: Side };

/** Keyed by ticket and words, so that a criterion which has moved is still the same one. */
function criteriaOf({ tickets }: RunOutline): Map<string, Listed> {
  return new Map(
    tickets.flatMap(({ id, title, criteria }) =>
      criteria.map(({ text, verdict, why }, index): [string, Listed] => {
        const twins = criteria.slice(0, index).filter((one) => one.text === text).length;
        return [
          JSON.stringify([id, text, twins]),
          { ticket: id, title, text, side: { number: index + 1, verdict, why } },
        ];
      }),
    ),
  );
}

function changeOf(before: Side | undefined, after: Side | undefined): Difference['change'] | undefined {
  if (!before || !after) return after ? 'added' : 'removed';
  if (before.verdict === after.verdict) return after.verdict === 'fail' ? 'failing' : undefined;
  return after.verdict === 'fail' ? 'broken' : after.verdict === 'pass' ? 'mended' : 'changed';
}

export function compareRuns(first: RunOutline, second: RunOutline): Comparison {
  const [old, now] = [criteriaOf(first), criteriaOf(second)];
  const all = new Map([...old, ...now]);
  const differences = [...all].flatMap(([key, { ticket, title, text }]) => {
    const [before, after] = [old.get(key)?.side, now.get(key)?.side];
    const change = changeOf(before, after);
    return change ? { change, ticket, title, text, before, after } : [];
  });
  const head = ({ runId, startedAt, baseUrl }: RunOutline): Comparison['before'] => ({ runId, startedAt, baseUrl });
  return { before: head(first), after: head(second), differences, same: all.size - differences.length };
}

/** The differences under their headings, most urgent first. */
export function groupsOf({ differences }: Comparison): [string, Difference[]][] {
  return Object.entries(CHANGE_WORDS)
    .map(([change, words]): [string, Difference[]] => [words, differences.filter((one) => one.change === change)])
    .filter(([, group]) => group.length > 0);
}

export function sameWords({ same, differences }: Comparison): string {
  const other = differences.length > 0 ? 'other ' : '';
  return `${count(same, `${other}criterion has`, `${other}criteria have`)} the same verdict in both.`;
}

export function comparisonText(comparison: Comparison): string {
  const { before, after } = comparison;
  const lines = groupsOf(comparison).flatMap(([words, group]) => [
    '',
    `${words} (${group.length})`,
    ...group.flatMap(({ ticket, text, before: was, after: is }) => {
      const why = is?.why || was?.why;
      const verdicts = [was?.verdict, is?.verdict].filter(Boolean).join(' → ');
      return [`  ${ticket}, ${(is ?? was)!.number}. ${text}`, `    ${verdicts}${why ? `: ${why}` : ''}`];
    }),
  ]);
  const head = [`First:  ${before.runId}, ${before.baseUrl}`, `Second: ${after.runId}, ${after.baseUrl}`];
  return [...head, ...lines, '', sameWords(comparison)].map(oneLine).join('\n');
}
