import { writeFile } from 'node:fs/promises';
import { hasSavedPrompt } from '../../codex/thread-file.js';
import { type Usage, usageOnFile, usageSince } from '../../codex/usage.js';
import { codeOf } from '../../errors.js';
import { measureChanges } from '../git/changes.js';
import { checkClaims } from './report-mismatches.js';
import type { Commit, FileChange, Job } from '../job.js';
import { type TurnOutcome, outcomeOfError, stateAfter } from './outcome.js';
import { REPORT, type Report } from '../report.js';
import { saveJob } from '../store/save.js';
import { turnFile } from '../store/store.js';
import type { Tally } from './tally.js';

export interface TurnResult extends TurnOutcome {
  lastMessage?: string;
  /** The last message as the standard report, if that was asked for and it is one. */
  report?: Report;
  /** Tokens of this turn, and of all the job's turns. */
  usage: Usage;
  totalUsage: Usage;
  seconds: number;
  /** How many shell commands ran. */
  commands: number;
  /** What changed in the job's repositories during the turn, whoever changed it. */
  changes: FileChange[];
  /** The files that this job's own patch tool wrote, which tells it from a neighbour in the same checkout. */
  patchedFiles: string[];
  commits: Commit[];
}

const EMPTY: TurnOutcome = { ending: 'failed', reason: 'the model ended its turn without a message' };

/** Measures the job's latest turn and saves how it ended. The caller holds the lease. */
export async function concludeTurn(
  job: Job,
  tally: Tally,
  given: TurnOutcome,
  endedAt = Date.now(),
): Promise<TurnResult> {
  const turn = job.turns.at(-1)!;
  const { lastMessage } = tally;
  const wasEmpty = given.ending === 'completed' && turn.wantsReport && !lastMessage?.trim();
  let outcome = wasEmpty ? EMPTY : given;

  if (outcome.ending === 'completed' && turn.wantsReport) {
    job.report = REPORT.read(lastMessage);
    if (!job.report) job.rawLastMessage = lastMessage;
  }
  // A repository that cannot be measured costs the figures, not the result.
  const measured = await measureChanges(job).catch(() => undefined);
  job.changes = measured?.total;
  if (measured) {
    turn.files = measured.turn.map((change) => change.path);
    job.commits.push(...measured.commits);
    if (job.report) job.mismatches = checkClaims(job, job.report, measured);
  }

  const endedAtOnce = job.turns.length === 1 && given.ending !== 'completed' && !tally.worked;
  if (endedAtOnce && job.codexThreadID && !hasSavedPrompt(job.settings.codexHome, job.codexThreadID))
    job.codexThreadID = undefined;

  const before = job.usage;
  job.usage =
    tally.totalUsage ?? (tally.threadId ? usageOnFile(job.settings.codexHome, tally.threadId) : undefined) ?? before;
  const seconds = Math.max(0, Math.round((endedAt - Date.parse(turn.startedAt)) / 100) / 10);

  const settle = ({ ending, reason, fault }: TurnOutcome): void => {
    Object.assign(turn, { ending, reason, seconds });
    job.state = stateAfter(ending);
    job.failureReason = job.state === 'failed' ? reason : undefined;
    job.fault = fault;
  };
  settle(outcome);
  try {
    saveJob(job);
  } catch (error) {
    // The events still hold a completed turn's result, and the next reader saves it once there is room.
    if (outcome.ending !== 'completed') settle((outcome = outcomeOfError(error)));
    // An empty file needs no room, and tells that reader why nothing was saved.
    if (codeOf(error) === 'ENOSPC')
      await writeFile(turnFile(job.shortId, job.turns.length, 'full'), '').catch(() => {});
  }

  return {
    ...outcome,
    lastMessage,
    report: job.report,
    usage: usageSince(before, job.usage),
    totalUsage: job.usage,
    seconds,
    commands: tally.commands,
    changes: measured?.turn ?? [],
    patchedFiles: [...tally.patchedFiles],
    commits: measured?.commits ?? [],
  };
}
