import { mkdirSync, statSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import lockfile from 'proper-lockfile';
import { codeOf, ConflictError } from '../errors.js';
import { runDir } from './store.js';

/** The holder touches the lock every second. One left untouched for `stale` belongs to a process that died. */
const TIMING = { update: 1000, stale: 10_000, realpath: false };
/** Long enough for another writer to save a decision. */
const PATIENCE_MS = 3000;

/**
 * Makes this process the run's only writer, and returns the function that ends that. It waits out a dead holder and
 * a brief one, and throws a ConflictError for one that lives on.
 */
export async function lockRun(root: string, runId: string): Promise<() => Promise<void>> {
  const dir = runDir(root, runId);
  mkdirSync(dir, { recursive: true });
  const deadline = Date.now() + PATIENCE_MS;
  for (;;) {
    try {
      // A laptop that slept loses its lock. The default, to throw from a timer, would cost the whole run.
      const release = await lockfile.lock(dir, { ...TIMING, onCompromised: () => {} });
      return () =>
        release().catch((error: unknown) => {
          if (codeOf(error) !== 'ERELEASED') throw error;
        });
    } catch (error) {
      if (codeOf(error) !== 'ELOCKED') throw error;
    }
    const touched = statSync(`${dir}.lock`, { throwIfNoEntry: false })?.mtimeMs ?? 0;
    if (touched > deadline && Date.now() > deadline) throw stillRunning(runId);
    await sleep(50);
  }
}

/** Whether a live process is writing the run. A run that says `running` without one was killed. */
export function isRunLocked(root: string, runId: string): boolean {
  return lockfile.checkSync(runDir(root, runId), TIMING);
}

export function stillRunning(runId: string): ConflictError {
  return new ConflictError(
    `Run ${runId} is still being written by another process.`,
    'Wait for it to end, or stop it, then try again.',
  );
}
