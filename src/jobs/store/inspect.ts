import { codeOf, QaError } from '../../errors.js';
import { isActive, type Job } from '../job.js';
import { leaseHolder } from './lease.js';
import { findSaved, jobIds, readSaved } from './store.js';

const POLL_MS = 50;

async function truthOf(job: Job): Promise<Job> {
  if (!isActive(job)) return job;
  const holder = leaseHolder(job.shortId);
  if (holder && !holder.brief) return job;
  // Loaded only when needed, to keep `status` and `list` quick.
  const { recoverJob } = await import('./recover.js');
  return recoverJob(job.shortId);
}

/** A job as it really is: one whose supervisor has died is concluded first. */
export async function readJob(id: string): Promise<Job> {
  return truthOf(readSaved(id));
}

/** All jobs, newest first. One that cannot be read is passed to `onProblem`, and hides no other. */
export async function listJobs(onProblem?: (problem: QaError) => void): Promise<Job[]> {
  const jobs: Job[] = [];
  for (const id of jobIds()) {
    try {
      const job = findSaved(id);
      if (job) jobs.push(await truthOf(job));
    } catch (error) {
      if (error instanceof QaError) onProblem?.(error);
      else if (codeOf(error) !== 'ENOENT') throw error;
    }
  }
  return jobs.sort((a, b) => (a.createdAt < b.createdAt ? 1 : -1));
}

/** Waits until the job has no turn running, or `turn` is over, or the time is up, and gives the job as it then is. */
export async function waitForJob(id: string, timeoutMs = Infinity, turn = Infinity): Promise<Job> {
  const began = Date.now();
  for (;;) {
    const job = await readJob(id);
    const waited = Date.now() - began;
    if (!isActive(job) || job.turns.length > turn || waited >= timeoutMs) return job;
    await new Promise((resolve) => setTimeout(resolve, waited < 10_000 ? POLL_MS : 5 * POLL_MS));
  }
}
