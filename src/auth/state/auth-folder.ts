import { mkdir } from 'node:fs/promises';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { lock } from 'proper-lockfile';
import { codeOf } from '../../errors.js';
import { ensureIgnored } from '../../project/ignore.js';

/** How long the lock of a killed process holds up the others. A live owner keeps renewing its own. */
const STALE_MS = 20_000;

/** Makes `.qa/auth/`, closed to other users and ignored by git before anything is put in it. */
export async function authFolder(root: string): Promise<string> {
  const folder = path.join(root, '.qa', 'auth');
  ensureIgnored(root);
  await mkdir(folder, { recursive: true, mode: 0o700 });
  return folder;
}

/** Runs `work` while no other process in the project holds the lock of `file`. */
export async function withLock<T>(file: string, signal: AbortSignal, work: () => Promise<T>): Promise<T> {
  // Writes are atomic, so a lock lost to a long pause costs one more login, which is no reason to crash.
  const options = { realpath: false, stale: STALE_MS, update: 2000, onCompromised: () => {} };
  const waitIfHeld = (error: unknown): Promise<undefined> =>
    codeOf(error) === 'ELOCKED' ? sleep(150, undefined, { signal }) : Promise.reject(error);
  let release: (() => Promise<void>) | undefined;
  while (!release) release = await lock(file, options).catch(waitIfHeld);
  try {
    return await work();
  } finally {
    await release().catch(() => {});
  }
}
