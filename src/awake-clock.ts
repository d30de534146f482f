// A clock that stands still while the machine sleeps or this process is suspended.
const TICK_MS = 250;
/** A longer gap between two ticks is a sleep. */
const GAP_MS = 5000;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

let ticker: NodeJS.Timeout | undefined;
let [last, asleep] = [0, 0];

/** How long this process has slept since it first asked, in milliseconds. */
export function timeAsleep(): number {
  const now = Date.now();
  if (ticker && now - last > GAP_MS) asleep += now - last - TICK_MS;
  ticker ??= setInterval(timeAsleep, TICK_MS).unref();
  last = now;
  return asleep;
}

/** `Date.now()`, less the time asleep. */
export function awakeNow(): number {
  const slept = timeAsleep();
  return Date.now() - slept;
}

/** Like `AbortSignal.timeout`, but time asleep does not count. */
export function awakeTimeout(ms: number): AbortSignal {
  const controller = new AbortController();
  const deadline = awakeNow() + ms;
  const look = (): void => {
    const left = deadline - awakeNow();
    if (left > 0) setTimeout(look, Math.min(left, LONGEST_TIMER_MS)).unref();
    else controller.abort(new DOMException('The time is up.', 'TimeoutError'));
  };
  look();
  return controller.signal;
}
