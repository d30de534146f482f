import { writeFileSync } from 'node:fs';
import { EnvironmentError } from '../errors.js';
import { readJob, waitForJob } from './store/inspect.js';
import { isActive, type Job } from './job.js';
import { leaseHolder } from './store/lease.js';
import { endFamily } from './process/processes.js';
import { endTurnProcesses } from './process/strays.js';
import { turnFile } from './store/store.js';

const PATIENCE_MS = 5000;

/** Ends the job's turn, if one is running, and returns once its processes are gone. */
export async function stopJob(id: string): Promise<Job> {
  const job = await readJob(id);
  if (!isActive(job)) return job;
  const holder = leaseHolder(id);
  writeFileSync(turnFile(id, job.turns.length, 'stop'), '');

  const stillRuns = (now: Job): boolean => isActive(now) && now.turns.length === job.turns.length;
  const asked = await waitForJob(id, PATIENCE_MS, job.turns.length);
  if (!stillRuns(asked)) return asked;

  // The supervisor is stuck or suspended. A fan-out has other jobs, so it is left alive.
  await endTurnProcesses(asked);
  if (holder && asked.detached) await endFamily([leaseHolder(id) ?? holder]);
  const forced = await waitForJob(id, 6 * PATIENCE_MS, job.turns.length);
  if (!stillRuns(forced)) return forced;
  throw new EnvironmentError(
    `Job ${id} has no Codex process left, but process ${holder?.pid}, which supervises it, does not answer.`,
    'Resume or end that process.',
  );
}
