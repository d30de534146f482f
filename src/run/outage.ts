import { setTimeout as sleep } from 'node:timers/promises';
import { awakeNow } from '../awake-clock.js';
import { AppUnreachable } from '../errors.js';

const LONGEST_PAUSE_MS = 8000;

interface Waiting {
  seconds: number;
  signal: AbortSignal;
  /** Told once, when the wait begins. */
  onWait?: (notice: string) => void;
}

/** Does `work` again while the app is unreachable, as during a restart or a rate limit, for at most `seconds`. */
export async function despiteOutage<T>(work: () => Promise<T>, { seconds, signal, onWait }: Waiting): Promise<T> {
  let deadline: number | undefined;
  for (let pause = 1000; ; pause = Math.min(2 * pause, LONGEST_PAUSE_MS)) {
    try {
      return await work();
    } catch (error) {
      if (!(error instanceof AppUnreachable) || signal.aborted) throw error;
      if (deadline === undefined) onWait?.(`${error.message} Waiting for it, up to ${seconds} s (timeouts.outage).`);
      deadline ??= awakeNow() + seconds * 1000;
      const left = deadline - awakeNow();
      if (left <= 0) throw error;
      await sleep(Math.min(pause, left), undefined, { signal });
    }
  }
}
