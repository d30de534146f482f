import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import lockfile from 'proper-lockfile';
import { codeOf } from '../errors.js';
import { isAlive, type ProcessId, processInfo } from '../jobs/process/processes.js';
import { orUndefined } from '../or-undefined.js';

// The holder touches its lock every second, so that other machines and containers can tell when it has died. A holder
// that sleeps touches nothing, so it also leaves its name: while that process lives, the lock is never stale.
const TIMING = { update: 1000, stale: 10_000, realpath: false };

const holderFile = (file: string): string => `${file}.holder`;

export function hasLivingHolder(file: string): boolean {
  const isHolderAlive = (): boolean => isAlive(JSON.parse(readFileSync(holderFile(file), 'utf8')) as ProcessId);
  // Where its name is not written yet, or cut short, the lock's age decides.
  return existsSync(`${file}.lock`) && (orUndefined(isHolderAlive) ?? false);
}

export function isLocked(file: string): boolean {
  return hasLivingHolder(file) || lockfile.checkSync(file, TIMING);
}

/** Takes the lock of `file` if it is free, and gives the function that releases it. */
export async function tryLock(file: string): Promise<(() => Promise<void>) | undefined> {
  if (hasLivingHolder(file)) return undefined;
  let isLost = false;
  // The default, to throw from a timer, would cost the whole run.
  const unlock = await lockfile
    .lock(file, { ...TIMING, onCompromised: () => (isLost = true) })
    .catch((error: unknown) => {
      if (codeOf(error) !== 'ELOCKED') throw error;
    });
  if (!unlock) return undefined;
  const release = async (): Promise<void> => {
    if (isLost) return;
    isLost = true;
    rmSync(holderFile(file), { force: true });
    await unlock();
  };
  try {
    writeFileSync(holderFile(file), JSON.stringify({ pid: process.pid, started: processInfo(process.pid)?.started }));
  } catch (error) {
    await release();
    throw error;
  }
  return release;
}
