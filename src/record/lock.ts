import { mkdirSync, statSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { ConflictError } from '../errors.js';
import { hasLivingHolder, isLocked, tryLock } from './process-lock.js';
import { runDir } from './store.js';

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
    const release = await tryLock(dir);
    if (release) return release;
    const touched = statSync(`${dir}.lock`, { throwIfNoEntry: false })?.mtimeMs ?? 0;
    if (Date.now() > deadline && (touched > deadline || hasLivingHolder(dir))) throw stillRunning(runId);
    await sleep(50);
  }
}

export async function withRunLock<T>(root: string, runId: string, work: () => T | Promise<T>): Promise<T> {
  const release = await lockRun(root, runId);
  try {
    return await work();
  } finally {
    await release();
  }
}

/** Whether a live process is writing the run. A run that says `running` without one was killed. */
export function isRunLocked(root: string, runId: string): boolean {
  return isLocked(runDir(root, runId));
}

export function stillRunning(runId: string): ConflictError {
  return new ConflictError(
    `Run ${runId} is still being written by another process.`,
    'Wait for it to end, or stop it, then try again.',
  );
}
