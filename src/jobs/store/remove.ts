import { renameSync, rmSync } from 'node:fs';
import path from 'node:path';
import { QaError } from '../../errors.js';
import { withIdleJob } from '../turn/claim.js';
import { listJobs } from './inspect.js';
import { isActive } from '../job.js';
import { jobDir, storeDir } from './store.js';
import { removeWorktree } from '../git/worktree.js';

export interface Removal {
  shortId: string;
  /** Branches that stay, because they hold commits that no other branch has. */
  keptBranches: string[];
}

/** Forgets a job and removes its worktree. `force` discards the worktree's uncommitted changes, never a commit. */
export function removeJob(id: string, options: { force?: boolean } = {}): Promise<Removal> {
  return withIdleJob(id, async (job) => {
    const keptBranches = job.worktree ? await removeWorktree(job.worktree, options) : [];
    // Moved first, so that nobody finds half a job, or takes a lease whose links are going.
    const gone = path.join(storeDir(), 'jobs', `${id}.removed`);
    renameSync(jobDir(id), gone);
    rmSync(gone, { recursive: true, force: true });
    return { shortId: id, keptBranches };
  });
}

export interface Pruning {
  removed: Removal[];
  kept: { shortId: string; reason: string }[];
}

/** Removes the finished jobs that nothing has touched for `ageMs`. One that a person took over is theirs, and stays. */
export async function pruneJobs(ageMs: number): Promise<Pruning> {
  const pruning: Pruning = { removed: [], kept: [] };
  for (const job of await listJobs()) {
    if (isActive(job) || job.state === 'takenOver' || Date.now() - Date.parse(job.updatedAt) < ageMs) continue;
    try {
      pruning.removed.push(await removeJob(job.shortId));
    } catch (error) {
      if (!(error instanceof QaError)) throw error;
      pruning.kept.push({ shortId: job.shortId, reason: error.message });
    }
  }
  return pruning;
}
