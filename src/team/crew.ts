import { type CodingSpec, createJob } from '../jobs/create.js';
import { repositoriesOf } from '../jobs/git/git.js';
import { readJob } from '../jobs/store/inspect.js';
import type { Job } from '../jobs/job.js';
import type { TurnResult } from '../jobs/turn/conclude.js';
import { sandboxPaths } from '../jobs/turn/sandbox-paths.js';
import { saveJob } from '../jobs/store/save.js';
import { findSaved } from '../jobs/store/store.js';

/** What all jobs of a team have in common. */
export interface Crew {
  settings: Omit<CodingSpec, 'profile' | 'intent' | 'sandbox' | 'worktree'>;
  /** The folder whose `.qa/templates/` overrides the prompts. */
  templates: string;
  /** Variables to keep from jobs, beyond those that look secret. */
  withhold: string[];
  signal: AbortSignal;
  /** Tells the user what is happening. */
  say(line: string): void;
}

/** Creates a job that can edit files, but not `readOnly` or git's own folder: it cannot commit, stash or reset. */
export async function hire(
  crew: Crew,
  spec: Pick<CodingSpec, 'intent' | 'effort' | 'addDirs'>,
  readOnly: string[] = [],
): Promise<Job> {
  const job = await createJob({ ...crew.settings, ...spec, profile: 'coding' });
  const repositories = await repositoriesOf([job.cwd, ...job.settings.addDirs]);
  const paths = await sandboxPaths(job);
  for (const file of [...repositories.flatMap(({ gitDir, commonDir }) => [gitDir, commonDir]), ...readOnly])
    if (paths[file] !== 'deny') paths[file] = 'read';
  // An override replaces the whole table, so the job's other rules are repeated in it.
  const table = Object.entries(paths).map(([file, access]) => `${JSON.stringify(file)}="${access}"`);
  job.settings.config.unshift(`permissions.qa.filesystem={${table.join(',')}}`);
  saveJob(job);
  return job;
}

/** The job of an earlier process, unless it was removed. Reading it ends whatever a killed team left running. */
export async function findJob(id: string | undefined): Promise<Job | undefined> {
  return id && findSaved(id) ? readJob(id) : undefined;
}

/** Why a turn did not do its task, if it did not. A report that cannot be read vouches for nothing. */
export function failureOf(turn: Pick<TurnResult, 'ending' | 'reason' | 'fault' | 'report'>): string | undefined {
  if (turn.ending !== 'completed') return [turn.reason, turn.fault?.remedy].filter(Boolean).join('. ');
  if (!turn.report) return 'its last message is not a report';
  return turn.report.status === 'failure' ? `it reports failure: ${turn.report.summary}` : undefined;
}
