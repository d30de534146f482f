import { willPass } from '../../codex/faults.js';
import type { Tally } from './tally.js';

/** The pauses after failures in a row. Together they outlast a rate limit that counts by the minute, twice over. */
const PAUSES_S = [1, 2, 4, 8, 15, 30, 30, 30];

export const GO_ON =
  'The model provider was unavailable for a moment. Go on from where you were, and repeat nothing that is done.';

/** Says how long a turn waits before it resumes its thread. Any work by the model starts the count again. */
export class BackOff {
  private failures = 0;
  private work = 0;

  /** In milliseconds. Nothing if the turn's failure will not pass, or has lasted too long. */
  next({ failure, work }: Pick<Tally, 'failure' | 'work'>): number | undefined {
    if (failure === undefined || !willPass(failure, work > 0)) return undefined;
    if (work > this.work) [this.failures, this.work] = [0, work];
    const seconds = PAUSES_S[this.failures++];
    // Jobs that were turned away together must not come back together.
    return seconds && seconds * 1000 * (1 + Math.random() / 4);
  }
}
