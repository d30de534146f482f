import { readdirSync, readlinkSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { codeOf } from '../../errors.js';
import { isAlive, type ProcessId, processInfo } from '../process/processes.js';
import { jobDir } from './store.js';

// A job's lease is the highest-numbered of its `lease-N` links, whose target names the holder. Making a link is atomic
// and fails if it exists, and no number is used twice, so of two processes that want the lease exactly one gets it.
// It lapses the moment its holder dies, which a lock that waits for a stale time stamp cannot offer.

export interface Holder extends ProcessId {
  /** Held only for a moment's bookkeeping, so worth waiting for. */
  brief?: boolean;
}

function latest(id: string): { number: number; holder?: Holder } {
  const numbers = readdirSync(jobDir(id)).map((name) => Number(/^lease-(\d+)$/.exec(name)?.[1] ?? 0));
  const number = Math.max(0, ...numbers);
  if (number === 0) return { number };
  const holder = JSON.parse(readlinkSync(path.join(jobDir(id), `lease-${number}`))) as Holder | null;
  return { number, holder: holder && isAlive(holder) ? holder : undefined };
}

function link(id: string, number: number, pid?: number, brief?: boolean): void {
  const info = pid === undefined ? undefined : processInfo(pid);
  const target = JSON.stringify(info ? { pid, started: info.started, brief } : null);
  symlinkSync(target, path.join(jobDir(id), `lease-${number}`));
}

/** The living process that holds the job, if any. */
export function leaseHolder(id: string): Holder | undefined {
  return latest(id).holder;
}

/** Takes the lease if it is free, and says whether it was. */
export function takeLease(id: string, { brief }: { brief?: boolean } = {}): boolean {
  const { number, holder } = latest(id);
  if (holder) return false;
  try {
    link(id, number + 1, process.pid, brief);
    return true;
  } catch (error) {
    if (codeOf(error) === 'EEXIST') return false;
    throw error;
  }
}

/** Gives the lease that this process holds to another, with no moment in which it is free. */
export function passLease(id: string, pid: number): void {
  link(id, latest(id).number + 1, pid);
}

export function releaseLease(id: string): void {
  try {
    const { number, holder } = latest(id);
    if (holder?.pid === process.pid) link(id, number + 1);
  } catch {
    // The job was removed, or the disk is full. The lease then lapses with this process.
  }
}
