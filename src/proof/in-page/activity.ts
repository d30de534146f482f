declare global {
  /** Exists in the browser only. For how long the page has set nothing in motion that falls due within `withinMs`. */
  var __qaIdleMs: ((withinMs: number, despiteLoops: boolean) => number) | undefined;
}

/** Runs in every frame before the page's own scripts, so it may use nothing from around it. */
export function watchActivity(): void {
  if (window.__qaIdleMs) return;
  type Schedule = (...args: unknown[]) => unknown;
  const scope = window as unknown as Record<string, Schedule>;
  const [NativeDate, now] = [Date, Date.now];
  const due = new Map<unknown, number>();
  const intervals = new Set<unknown>();
  let busyAt = now();

  const after = (name: string, note: (id: unknown, args: unknown[]) => void): void => {
    const own = scope[name]!.bind(window);
    scope[name] = (...args) => {
      const id = own(...args);
      note(id, args);
      return id;
    };
  };
  after('setTimeout', (id, [, delay]) => {
    if (due.size > 500) for (const [old, time] of due) if (time < now()) due.delete(old);
    due.set(id, now() + (Number(delay) || 0));
    busyAt = now();
  });
  after('setInterval', (id) => intervals.add(id));
  for (const name of ['clearTimeout', 'clearInterval'])
    after(name, (_, [id]) => due.delete(id) || intervals.delete(id));
  for (const name of ['requestAnimationFrame', 'requestIdleCallback']) after(name, () => (busyAt = now()));

  const idleMs = (withinMs: number, despiteLoops: boolean): number => {
    const isPlaying = [...document.querySelectorAll<HTMLMediaElement>('audio,video')].some(({ paused }) => !paused);
    const isLoop = ({ effect }: Animation): boolean => effect?.getComputedTiming().endTime === Infinity;
    const isMoving = document
      .getAnimations()
      .some((one) => one.playState === 'running' && !(despiteLoops && isLoop(one)));
    // A clock that was put in place of the browser's keeps timers that cannot be seen from here.
    const hasOwnClock = Date !== NativeDate || !String(Date).includes('[native code]');
    if (intervals.size > 0 || isPlaying || isMoving || hasOwnClock || document.readyState !== 'complete') return 0;
    if (navigator.serviceWorker?.controller || __qa.isWorkingOnInput()) return 0;
    if (window.__qaLocalWork) busyAt = now();
    const soon = [...due.values()].filter((time) => time < now() + withinMs);
    return Math.max(0, now() - Math.max(busyAt, ...soon));
  };
  Object.defineProperty(window, '__qaIdleMs', { value: idleMs });
}
