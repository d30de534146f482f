import { ConflictError } from '../../errors.js';
import type { Job } from '../job.js';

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
