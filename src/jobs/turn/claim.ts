import { setTimeout as sleep } from 'node:timers/promises';
import { ConflictError } from '../../errors.js';
import { readJob } from '../store/inspect.js';
import { isActive, type Job, type JobSettings, type TurnRecord } from '../job.js';
import { leaseHolder, releaseLease, takeLease } from '../store/lease.js';
import { readSaved } from '../store/store.js';
import { saveJob } from '../store/save.js';

const PATIENCE_MS = 30_000;

export type TurnSettings = Partial<Pick<JobSettings, 'model' | 'effort' | 'idleTimeoutMs' | 'timeoutMs'>>;

/** Jobs that this process has created, and whose first turn it holds for the first who asks. */
export const unstarted = new Set<string>();

export function newTurn(): TurnRecord {
  return { startedAt: new Date().toISOString(), wantsReport: false, before: [] };
}

/** Takes the lease of a job that has no turn running. The caller releases it. */
export async function claimIdleJob(id: string, { brief = true } = {}): Promise<Job> {
  const deadline = Date.now() + PATIENCE_MS;
  for (;;) {
    const seen = await readJob(id);
    if (isActive(seen) || Date.now() > deadline)
      throw new ConflictError(
        `Job ${id} has a turn running.`,
        `Run \`qa agent wait ${id}\` or \`qa agent stop ${id}\`.`,
      );
    if (takeLease(id, { brief })) {
      const job = readSaved(id);
      // The saved job still looks active if the disk had no room for its ending.
      return job.turns.length === seen.turns.length && isActive(job) ? seen : job;
    }
    // The holder is about to let go, or to mark the job as running.
    await sleep(20);
  }
}

/** Lends a job that has no turn running, for a moment's bookkeeping. */
export async function withIdleJob<T>(id: string, work: (job: Job) => T | Promise<T>): Promise<T> {
  const job = await claimIdleJob(id);
  try {
    return await work(job);
  } finally {
    releaseLease(id);
  }
}

/** Marks the job's next turn as spawning, and holds its lease. `admit` may refuse by throwing. */
export async function claimTurn(id: string, changes: TurnSettings = {}, admit?: (job: Job) => void): Promise<Job> {
  const first = unstarted.delete(id) && leaseHolder(id)?.pid === process.pid;
  const job = first ? readSaved(id) : await claimIdleJob(id, { brief: false });
  try {
    if (job.state === 'takenOver')
      throw new ConflictError(`Job ${id} was taken over.`, `\`qa agent takeover ${id} --release\` hands it back.`);
    admit?.(job);
    Object.assign(job.settings, Object.fromEntries(Object.entries(changes).filter(([, value]) => value !== undefined)));
    if (first) job.turns = [newTurn()];
    else {
      job.turns.push(newTurn());
      job.state = 'spawning';
      job.detached = job.failureReason = job.fault = job.report = job.mismatches = job.rawLastMessage = undefined;
      saveJob(job);
    }
    return job;
  } catch (error) {
    releaseLease(id);
    throw error;
  }
}

/** Throws unless a person may go on with the job's thread, by `send` or `takeover`. Gives the thread's id. */
export function requireContinuable(job: Job): string {
  if (job.settings.profile === 'tools-only')
    throw new ConflictError(
      `Job ${job.shortId} belongs to a QA run, and its browser lives only as long as its attempt.`,
      'Run the ticket again with `qa fanout`.',
    );
  if (!job.codexThreadID)
    throw new ConflictError(
      `Job ${job.shortId} has no thread id, as it ended before Codex had saved a thread.`,
      'Start it again with `qa agent run`.',
    );
  return job.codexThreadID;
}
