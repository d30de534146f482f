import path from 'node:path';
import { changesSince, lostIgnored } from '../checkout.js';
import { writeReport } from '../report-file.js';
import type { ReviewLoop, End, ReviewState, Round } from './state.js';

type Kept = 'version' | 'dir' | 'summary' | 'openQuestions' | 'rounds' | 'discarded' | 'setAside' | 'ticketRuns';

/** What `qa team review --json` prints. The paths of changed files count from `cwd`. */
export interface ReviewResult extends Required<End>, Pick<ReviewState, Kept> {
  cwd: string;
  implementer: string | null;
  changed: string[];
  /** The findings of the last review, and those of any review that the implementer declined. */
  open: Round['findings'];
  declined: Round['findings'];
  /** Files with uncommitted changes that the implementer touched. */
  uncommitted: { path: string; copy: string }[];
  reportFile: string;
}

/** Sums the loop up, and writes that to `review.md`. */
export async function concludeReview({ crew, state, task }: ReviewLoop, end: End): Promise<ReviewResult> {
  const { cwd } = crew.settings;
  const { version, dir, summary, openQuestions, rounds, discarded, setAside, ticketRuns } = state;
  const changed = (await changesSince(state.start)).map((change) => change.path);
  const touched = changed.flatMap((file) => {
    const copy = state.start.dirty[file]?.copy;
    return copy ? { path: file, copy } : [];
  });
  const ignored = await lostIgnored(state.start, { isOver: !end.resumable });
  const result: ReviewResult = {
    version,
    resumable: false,
    ...end,
    cwd,
    dir,
    implementer: state.implementer ?? null,
    summary,
    changed: changed.map((file) => path.relative(cwd, file)),
    open: rounds.at(-1)?.findings ?? [],
    declined: rounds.flatMap(({ findings }) => findings).filter(({ answer }) => answer?.action === 'declined'),
    openQuestions,
    rounds,
    discarded,
    setAside,
    ticketRuns,
    uncommitted: [...touched, ...ignored].map((file) => ({ ...file, path: path.relative(cwd, file.path) })),
    reportFile: path.join(dir, 'review.md'),
  };
  writeReport(result.reportFile, crew.templates, 'team-summary.md', { ...result, task });
  return result;
}
