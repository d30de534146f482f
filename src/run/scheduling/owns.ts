import { mkdir } from 'node:fs/promises';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { digest } from '../../digest.js';
import type { Ticket } from '../../project/tickets/ticket.js';
import { tryLock } from '../../record/process-lock.js';
import type { RunContext } from '../run-context.js';

const POLL_MS = 200;

/** The entries of `owns` as they are compared, in the one order in which every process takes them. */
export function ownedKeys(owns: readonly string[]): string[] {
  return [...new Set(owns.map((entry) => entry.trim().toLowerCase()))].sort();
}

/** Starts work only after earlier work that shares an entry, so that a waiting ticket takes no place in the pool. */
export class OwnersLine {
  private readonly last = new Map<string, Promise<unknown>>();

  join<T>(owns: readonly string[], work: () => Promise<T>): Promise<T> {
    const keys = ownedKeys(owns);
    const result = Promise.all(keys.flatMap((key) => this.last.get(key) ?? [])).then(work);
    const ended = result.catch(() => {});
    for (const key of keys) this.last.set(key, ended);
    return result;
  }
}

/** Runs work while holding the ticket's entries against every other process in this project. */
export async function owning<T>(runContext: RunContext, { id, owns }: Ticket, work: () => Promise<T>): Promise<T> {
  const { project, signal, emit } = runContext;
  const releases: (() => Promise<void>)[] = [];
  try {
    for (const key of ownedKeys(owns)) {
      const file = path.join(project.root, '.qa/locks', `owns-${digest(key, 24)}`);
      await mkdir(path.dirname(file), { recursive: true });
      let release = await tryLock(file);
      if (!release) emit({ type: 'stage', id, stage: `waiting for ${key}` });
      while (!release) {
        await sleep(POLL_MS, undefined, { signal });
        release = await tryLock(file);
      }
      releases.push(release);
    }
    return await work();
  } finally {
    await Promise.allSettled(releases.map((release) => release()));
  }
}
