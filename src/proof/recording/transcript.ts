import type { Check, Evaluated } from '../checks/check.js';
import type { Marks } from '../session/page-session.js';
import type { Entry } from './entry.js';

export interface MadeCheck {
  /** Its place among the entries. */
  at: number;
  check: Check;
  result: Evaluated;
  /** How many steps were tried before it. */
  afterSteps: number;
  marks: Marks;
  /** It held before its case's actions too. Undefined where it failed, or no action came before it. */
  heldBefore?: boolean;
  /** The agent had run its own script by then. */
  scripted?: boolean;
  /** The agent's reason for taking it back. */
  withdrawn?: string;
  /** It was withdrawn as a guess or as misaimed, and a later check took its place. */
  replaced?: boolean;
}

/** Why a replay could not make one of a criterion's checks, or cannot believe it. */
export interface Setback {
  criterion: number;
  /** `broken`: a step could not be taken, or a check could not tell. `fault`: the environment got in the way. */
  outcome: 'broken' | 'fault';
  detail: string;
  marks: Marks;
}

/** What was done and seen in one browser, whether an agent or a recording drove it. It holds no verdict. */
export interface Transcript {
  entries: readonly Entry[];
  /** The steps that were tried, in words, each with its place among the entries. */
  steps: readonly { at: number; text: string; screenshot?: string }[];
  checks: readonly MadeCheck[];
  setbacks: readonly Setback[];
  /** The words, in quotes, of each tour or the like that a replay closed because its recording had not met it. */
  closedCovers?: readonly string[];
}

/** The stretches of one replay as one, where the log of each begins at its offset in the joint log. */
export function joinTranscripts(stretches: Transcript[], offsets: number[], start: number): Transcript {
  const moved = <Marked extends { marks: Marks }>(items: readonly Marked[], at: number): Marked[] =>
    items.map((item) => {
      const [{ page, step, now }, by] = [item.marks, offsets[at]!];
      return { ...item, marks: { start, page: page + by, step: step + by, now: now + by } };
    });
  return {
    entries: stretches[0]!.entries,
    steps: stretches.flatMap(({ steps }) => steps),
    checks: stretches.flatMap(({ checks }, at) => moved(checks, at)),
    setbacks: stretches.flatMap(({ setbacks }, at) => moved(setbacks, at)),
    closedCovers: stretches.flatMap(({ closedCovers = [] }) => closedCovers),
  };
}
