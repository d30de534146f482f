import { interactiveArguments } from '../codex/arguments.js';
import { withIdleJob, requireContinuable } from './turn/claim.js';
import { invocationOf } from './turn/invocation.js';
import type { Job } from './job.js';
import { stateAfter } from './turn/outcome.js';
import { saveJob } from './store/save.js';

export interface Takeover {
  job: Job;
  /** Interactive Codex on the job's thread, in the job's sandbox. */
  command: [string, ...string[]];
  env: NodeJS.ProcessEnv;
}

/** Gives a job's thread to a person. No turn runs until it is handed back. */
export function takeOver(id: string): Promise<Takeover> {
  return withIdleJob(id, async (job) => {
    const threadId = requireContinuable(job);
    const { binary, settings, env } = await invocationOf(job, {});
    job.state = 'takenOver';
    saveJob(job);
    return { job, command: [binary, ...interactiveArguments(settings, threadId)], env };
  });
}

export function handBack(id: string): Promise<Job> {
  return withIdleJob(id, (job) => {
    job.state = stateAfter(job.turns.at(-1)?.ending ?? 'stopped');
    saveJob(job);
    return job;
  });
}
