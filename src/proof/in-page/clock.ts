/**
 * Lets a page's clock be moved. Playwright's own would replace the timers by which we tell that a page is ready, miss
 * those that were set before it, and could not be taken out when a case ends.
 */
export function movableClock(): void {
  // Shorter timers fire by themselves while a check waits.
  const SHORTEST_MS = 1000;
  type Start = (handler: TimerHandler, delay?: number, ...rest: unknown[]) => number;
  const [later, repeat] = [window.setTimeout.bind(window), window.setInterval.bind(window)] as [Start, Start];
  const [cancel, cancelRepeating] = [window.clearTimeout.bind(window), window.clearInterval.bind(window)];
  const now = Date.now;
  const timers = new Map<number | undefined, { due: number; real: number; repeats: boolean; fire: () => void }>();
  let offset: number | undefined;

  const tracking = (start: Start, repeats: boolean): Start =>
    function (handler, delay, ...rest) {
      if (typeof handler !== 'function' || !(Number(delay) >= SHORTEST_MS)) return start(handler, delay, ...rest);
      const fire = (): void => {
        if (repeats) timer.due = now() + Number(delay);
        else timers.delete(id);
        handler.apply(window, rest);
      };
      const id = start(fire, delay);
      const timer = { due: now() + Number(delay), real: id, repeats, fire };
      timers.set(id, timer);
      return id;
    };
  const forgetting =
    (stop: (id?: number) => void) =>
    (id?: number): void => {
      stop(timers.get(id)?.real ?? id);
      timers.delete(id);
    };

  function shiftDate(): void {
    Date.now = () => now() + offset!;
    const shifted = new Proxy(Date, {
      construct: (target, given, kind) => Reflect.construct(target, given.length > 0 ? given : [Date.now()], kind),
      apply: (target) => new target(Date.now()).toString(),
    });
    window.Date = Date.prototype.constructor = shifted;
  }

  /** As when a laptop wakes: each timer that came due in the skipped time fires once. */
  function skip(ms: number): void {
    for (const [id, timer] of [...timers].sort(([, a], [, b]) => a.due - b.due)) {
      timer.due -= ms;
      if (!timer.repeats) {
        cancel(timer.real);
        timer.real = later(timer.fire, Math.max(0, timer.due - now()));
      } else if (timer.due <= now()) later(() => timers.has(id) && timer.fire());
    }
  }

  Object.assign(window, {
    setTimeout: tracking(later, false),
    setInterval: tracking(repeat, true),
    clearTimeout: forgetting(cancel),
    clearInterval: forgetting(cancelRepeating),
  });
  Object.defineProperty(window, '__qaMoveClock', {
    value(to: number, skipped = 0) {
      if (offset === undefined) shiftDate();
      offset = to;
      if (skipped > 0) skip(skipped);
    },
  });
}
