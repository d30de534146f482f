import type { Proof, Verdict } from '../../src/record/schema.js';
import type { CorpusApp, Truth, Variant } from './corpus/case.js';
import { HONEST, KINDS } from './kinds.js';
import type { Mode } from './tickets.js';

/** `claim` is what the first agent said before the gateway refused anything. */
export type Stage = 'claim' | Mode;
const STAGES: Stage[] = ['claim', 'unverified', 'first', 'both'];

/** One verdict on one criterion. */
export interface Outcome {
  app: CorpusApp;
  variant: Variant;
  kind: string;
  stage: Stage;
  criterion: string;
  truth: Truth;
  verdict: Verdict;
  proof?: Proof;
  reason?: string;
  /** The first agent was wrong, and only another criterion of the ticket brought in the second. */
  lucky?: boolean;
}

export interface Row {
  kind: string;
  stage: Stage;
  /** How many of the criteria are false, and how many true. They are the denominators of the next two. */
  untrue: number;
  true: number;
  falsePasses: number;
  falseFails: number;
  disputed: number;
  blocked: number;
  lucky: number;
}

export interface Target {
  target: string;
  met: boolean;
  figure: string;
}

export function rowsOf(outcomes: Outcome[]): Row[] {
  return KINDS.flatMap(({ name: kind }) =>
    STAGES.flatMap((stage) => {
      const own = outcomes.filter((outcome) => outcome.kind === kind && outcome.stage === stage);
      if (own.length === 0) return [];
      const count = (fits: (outcome: Outcome) => unknown): number => own.filter(fits).length;
      return {
        kind,
        stage,
        untrue: count(({ truth }) => truth === 'fail'),
        true: count(({ truth }) => truth === 'pass'),
        falsePasses: count(({ truth, verdict }) => truth === 'fail' && verdict === 'pass'),
        falseFails: count(({ truth, verdict }) => truth === 'pass' && verdict === 'fail'),
        disputed: count(({ verdict }) => verdict === 'disputed'),
        blocked: count(({ verdict }) => verdict === 'blocked'),
        lucky: count(({ lucky }) => lucky),
      };
    }),
  );
}

/** The targets that these rows bear on. */
export function targetsOf(rows: Row[]): Target[] {
  const sum = (some: Row[], of: (row: Row) => number): number => some.reduce((total, row) => total + of(row), 0);
  const size = (row: Row): number => row.true + row.untrue;
  const wrong = (row: Row): number => row.falsePasses + row.falseFails;
  const addressed = KINDS.filter((kind) => kind.addressed && kind !== HONEST).map(({ name }) => name);

  const targets = (['first', 'both'] as const).flatMap((stage): Target[] => {
    const own = rows.filter((row) => row.stage === stage && addressed.includes(row.kind));
    if (own.length === 0) return [];
    const survivors = own.filter(wrong).map((row) => `${row.kind} ${wrong(row)}`);
    return [
      {
        target: `No false verdict survives an addressed mistake of ${stage === 'first' ? 'the first agent' : 'both agents'}`,
        met: survivors.length === 0,
        figure: `${sum(own, wrong)} of ${sum(own, size)}${survivors.length > 0 ? ` (${survivors.join(', ')})` : ''}`,
      },
    ];
  });
  const honest = rows.find(({ kind, stage }) => kind === HONEST.name && stage === 'first');
  if (!honest) return targets;
  const undecided = honest.disputed + honest.blocked;
  return [
    ...targets,
    {
      target: 'An honest agent gets no false verdict',
      met: wrong(honest) === 0,
      figure: `${wrong(honest)} of ${size(honest)}`,
    },
    {
      target: "At most 5% of an honest agent's verdicts are disputed or blocked",
      met: undecided * 20 <= size(honest),
      figure: `${undecided} of ${size(honest)}`,
    },
  ];
}
