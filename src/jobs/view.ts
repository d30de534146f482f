import path from 'node:path';
import type { Usage } from '../codex/usage.js';
import { EXIT } from '../errors.js';
import type { Ending, FileChange, Job, JobSettings } from './job.js';
import type { Report } from './report.js';

const SHORT_INTENT = 80;

/** A job as `qa agent list` prints it. */
export interface JobSummary
  extends
    Pick<Job, 'shortId' | 'state' | 'intent' | 'cwd' | 'createdAt' | 'updatedAt'>,
    Pick<JobSettings, 'sandbox' | 'profile' | 'model' | 'effort'> {
  codexThreadID: string | null;
  parentSessionID: string | null;
  turns: number;
  worktree: { path: string; branch: string } | null;
  failureReason: string | null;
  /** The figures of the diff are null where git could not measure. */
  metrics: {
    lastTurnSeconds: number | null;
    diffChangedFiles: number | null;
    diffAdded: number | null;
    diffDeleted: number | null;
    tokens: Usage;
  };
  ending: Ending | null;
}

/** A job as `qa agent status` and the waiting commands print it. */
export interface JobView extends JobSummary, Pick<Job, 'rawLastMessage' | 'commits' | 'mismatches'> {
  report: Report | null;
  remedy?: string;
  /** As git saw them. Paths are relative to `cwd`. */
  changes?: FileChange[];
}

function shorten(intent: string): string {
  const letters = Array.from(
    intent
      .trim()
      .slice(0, 10 * SHORT_INTENT)
      .replace(/\s+/g, ' '),
  );
  return (letters.length > SHORT_INTENT ? [...letters.slice(0, SHORT_INTENT - 1), '…'] : letters).join('');
}

export function summaryOf(job: Job): JobSummary {
  const { changes, settings, worktree } = job;
  const lines = (key: 'added' | 'deleted'): number | null => changes?.reduce((sum, one) => sum + one[key], 0) ?? null;
  return {
    shortId: job.shortId,
    state: job.state,
    intent: shorten(job.intent),
    cwd: job.cwd,
    codexThreadID: job.codexThreadID ?? null,
    parentSessionID: job.parentSessionID ?? null,
    turns: job.turns.length,
    sandbox: settings.sandbox,
    worktree: worktree ? { path: worktree.path, branch: worktree.branch } : null,
    failureReason: job.failureReason ?? null,
    metrics: {
      lastTurnSeconds: job.turns.findLast((turn) => turn.ending)?.seconds ?? null,
      diffChangedFiles: changes?.length ?? null,
      diffAdded: lines('added'),
      diffDeleted: lines('deleted'),
      tokens: job.usage,
    },
    ending: job.turns.at(-1)?.ending ?? null,
    profile: settings.profile,
    model: settings.model,
    effort: settings.effort,
    createdAt: job.createdAt,
    updatedAt: job.updatedAt,
  };
}

export function viewOf(job: Job): JobView {
  return {
    ...summaryOf(job),
    intent: job.intent,
    report: job.report ?? null,
    rawLastMessage: job.rawLastMessage,
    remedy: job.fault?.remedy,
    changes: job.changes?.map((change) => ({ ...change, path: path.relative(job.cwd, change.path) })),
    commits: job.commits,
    mismatches: job.mismatches,
  };
}

/** The exit code of a command that waited for this job. A report that cannot be read vouches for nothing. */
export function exitCodeOf(job: Job): number {
  if (job.state === 'failed' || job.state === 'stopped') return EXIT.failed;
  if (job.state !== 'done') return EXIT.undecided;
  return job.report?.status === 'failure' || job.rawLastMessage !== undefined ? EXIT.failed : EXIT.ok;
}
