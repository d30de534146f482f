import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';

/** How long Redis vouches for a worker, a submitter or a hold after its last sign of life. */
export const LEASE_MS = 15_000;
/** How often each of them gives one. */
export const BEAT_MS = 1000;
/** How often somebody who waits for a message looks. */
export const POLL_MS = 100;

/** Rejects when the signal aborts. While Redis is away a command neither fails nor ends. */
export async function orAbort<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  const over = new AbortController();
  const aborted = signal.aborted ? Promise.resolve() : once(signal, 'abort', { signal: over.signal });
  try {
    return await Promise.race([work, aborted.then(() => Promise.reject(signal.reason as Error))]);
  } finally {
    over.abort();
  }
}

/** Gives work that is only a courtesy a few seconds, and ignores how it ends. */
export async function briefly(work: Promise<unknown>, ms = 3000): Promise<void> {
  await orAbort(work, AbortSignal.timeout(ms)).catch(() => {});
}

/** Beats until the signal aborts, never two at once. A beat that fails is made up for by the next. */
export async function keepBeating(beat: () => Promise<unknown>, signal: AbortSignal): Promise<void> {
  while (!signal.aborted) {
    await orAbort(beat(), signal).catch(() => {});
    await sleep(BEAT_MS, undefined, { signal }).catch(() => {});
  }
}
