import { existsSync, realpathSync, rmSync } from 'node:fs';
import path from 'node:path';
import { ConflictError } from '../errors.js';
import { isRunLocked, withRunLock } from './lock.js';
import type { Run } from './schema.js';
import { listRunIds, readSoundRun, runDir } from './store.js';

export interface PruneOptions {
  /** How many of the newest runs of tickets stay, whatever their age. Probes are counted apart. */
  keep: number;
  /** Only runs that started longer ago than this go. */
  olderThanMs: number;
  dryRun: boolean;
}

export type KeptReason = 'recent' | 'running' | 'decisions' | 'linked' | 'unreadable';

export interface Pruned {
  removed: string[];
  kept: { runId: string; reason: KeptReason }[];
}

/** Removes old run folders. Recordings lie outside them, and a retired one lies in a run that has a decision. */
export async function pruneRuns(root: string, options: PruneOptions): Promise<Pruned> {
  const result: Pruned = { removed: [], kept: [] };
  const seen = { probe: 0, tickets: 0 };
  for (const runId of listRunIds(root)) {
    const run = readSoundRun(root, runId);
    const place = run ? ++seen[run.command === 'probe' ? 'probe' : 'tickets'] : Infinity;
    const young = run && Date.now() - Date.parse(run.startedAt) < options.olderThanMs;
    let reason = place <= options.keep || young ? 'recent' : protection(root, runId, run);
    if (!reason && isRunLocked(root, runId)) reason = 'running';
    if (!reason && !options.dryRun) reason = await remove(root, runId);
    if (reason) result.kept.push({ runId, reason });
    else result.removed.push(runId);
  }
  return result;
}

async function remove(root: string, runId: string): Promise<KeptReason | undefined> {
  return withRunLock(root, runId, () => {
    // Somebody may have decided something before the lock was ours.
    const reason = protection(root, runId, readSoundRun(root, runId));
    if (!reason) rmSync(runDir(root, runId), { recursive: true });
    return reason;
  }).catch((error: unknown) => {
    if (error instanceof ConflictError) return 'running';
    throw error;
  });
}

function protection(root: string, runId: string, run: Run | undefined): KeptReason | undefined {
  // What cannot be read may hold decisions.
  if (!run) return 'unreadable';
  if (run.tickets.some(({ criteria }) => criteria.some(({ decisions }) => decisions.length > 0))) return 'decisions';
  const link = path.resolve(root, '.qa/reports');
  const linked = existsSync(link) && path.dirname(realpathSync(link)) === realpathSync(runDir(root, runId));
  return linked ? 'linked' : undefined;
}
