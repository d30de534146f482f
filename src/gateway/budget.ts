/** The config's limits are for this many criteria, and grow in step beyond them. */
const CRITERIA_PER_SHARE = 4;
/** Calls beyond the limit, in which an agent can still give its verdicts. */
const CALLS_TO_FINISH = 10;
/** The part of the time that is kept for giving the verdicts. */
const TIME_TO_FINISH = 0.1;

export interface Limits {
  calls: number;
  seconds: number;
}

export function limitsFor(criteria: number, { calls, seconds }: Limits): Limits {
  const shares = Math.max(1, criteria / CRITERIA_PER_SHARE);
  return { calls: Math.ceil(calls * shares), seconds: Math.ceil(seconds * shares) };
}

/** What one job may still spend. */
export class Budget {
  readonly #startedAt = performance.now();
  #calls = 0;

  constructor(readonly limits: Limits) {}

  spendCall(): void {
    this.#calls++;
  }

  get #secondsLeft(): number {
    return this.limits.seconds * (1 - TIME_TO_FINISH) - (performance.now() - this.#startedAt) / 1000;
  }

  /** Why nothing but the verdicts is taken any more. */
  get spent(): string | undefined {
    if (this.#calls > this.limits.calls)
      return `The job used its ${this.limits.calls} tool calls (agent.maxToolCalls).`;
    return this.#secondsLeft < 0 ? `The job used its ${this.limits.seconds} s (timeouts.job).` : undefined;
  }

  get isOverdrawn(): boolean {
    return this.#calls > this.limits.calls + CALLS_TO_FINISH;
  }

  /** What is left, once that is a third or less. */
  get reminder(): string | undefined {
    const [calls, seconds] = [this.limits.calls - this.#calls, this.#secondsLeft];
    if (this.spent || (calls > this.limits.calls / 3 && seconds >= this.limits.seconds / 3)) return undefined;
    const time = Number.isFinite(seconds) ? ` and ${Math.ceil(seconds / 60)} min` : '';
    return `Left: ${calls} calls${time}.`;
  }
}
