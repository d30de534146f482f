import type { Sight } from './sight.js';

export interface Timers {
  /** When each timer that the page has set will fire, and each animation that has yet to show something will end. */
  timers(): number[];
  /** Whether the user's last input has set this page ticking, as for a countdown, and it still does. */
  isCountingDown(): boolean;
  /** When each interval that has not fired since a time will next do so. */
  nextTurns(since: number): number[];
}

/** What a page has put off until later. */
export function timers({ isVisible }: Sight): Timers {
  const [SHORTEST_MS, LONGEST_TICK_MS] = [50, 2000];
  const now = Date.now;
  const [later, repeat, cancel] = [setTimeout.bind(window), setInterval.bind(window), clearTimeout.bind(window)];
  const due = new Map<unknown, number>();
  const intervals = new Map<unknown, { beganAt: number; delay: number }>();
  let input: { address: string; intervals: Set<unknown>; wasTicking: boolean } | undefined;
  /** The timers that may be links in a chain. A page may set the next link a moment after the last has fired. */
  const ticks = new Set<unknown>();
  let tickedAt = 0;
  const isTicking = (): boolean => ticks.size > 0 || now() - tickedAt < SHORTEST_MS;

  function clear(id?: number): void {
    for (const all of [due, ticks, intervals, input?.intervals]) all?.delete(id);
    cancel(id);
  }
  Object.assign(window, {
    setTimeout(handler: TimerHandler, delay?: number, ...rest: unknown[]) {
      const isTick = typeof handler === 'function' && Number(delay) >= SHORTEST_MS && Number(delay) <= LONGEST_TICK_MS;
      const tick = (): void => {
        ticks.delete(id);
        tickedAt = now();
        Reflect.apply(handler as () => void, window, rest);
      };
      const id: number = later(isTick ? tick : handler, delay, ...rest);
      if (isTick) ticks.add(id);
      if (due.size > 500) for (const [old, time] of due) if (time < now()) due.delete(old);
      if (Number(delay) >= SHORTEST_MS) due.set(id, now() + Number(delay));
      return id;
    },
    setInterval(handler: TimerHandler, delay?: number, ...rest: unknown[]) {
      const id = repeat(handler, delay, ...rest);
      if (Number(delay) >= SHORTEST_MS) intervals.set(id, { beganAt: now(), delay: Number(delay) });
      if (Number(delay) <= LONGEST_TICK_MS) input?.intervals.add(id);
      return id;
    },
    clearTimeout: clear,
    clearInterval: clear,
  });
  for (const type of ['pointerdown', 'keydown'])
    addEventListener(
      type,
      ({ isTrusted }) =>
        isTrusted && (input = { address: location.href, intervals: new Set(), wasTicking: isTicking() }),
      true,
    );
  // A page that is to move on by itself is waited for as if a timer would do it.
  addEventListener('load', () => {
    const seconds = parseFloat(document.querySelector<HTMLMetaElement>('meta[http-equiv=refresh i]')?.content ?? '');
    if (seconds > 0) setTimeout(() => undefined, seconds * 1000 + SHORTEST_MS);
  });

  function endOfEntrance({ playState, effect, currentTime }: Animation): number[] {
    if (playState !== 'running' || !(effect instanceof KeyframeEffect) || !effect.target) return [];
    const left = Number(effect.getComputedTiming().endTime) - Number(currentTime);
    return left < Infinity && effect.target.textContent.trim() && !isVisible(effect.target) ? [now() + left] : [];
  }

  return {
    timers: () => [...due.values(), ...document.getAnimations().flatMap(endOfEntrance)].filter((time) => time > now()),
    nextTurns: (since) =>
      [...intervals.values()]
        .map(({ beganAt, delay }) => beganAt + delay * Math.max(1, Math.ceil((since - beganAt) / delay)))
        .filter((time) => time > now()),
    isCountingDown: () =>
      input?.address === location.href && (input.intervals.size > 0 || (!input.wasTicking && isTicking())),
  };
}
