import type { Sight } from './sight.js';

/** An EventSource that is open. */
export interface EventStream {
  url: string;
  since: number;
  hasDelivered: boolean;
}

export interface UnderWay {
  eventStreams(): EventStream[];
  /** Whether a script is moving one of these bars. One that stands still is a gauge. */
  isAnyMoving(bars: Element[]): Promise<boolean>;
}

/** Signs of content on its way that neither a request nor the markup gives. */
export function underWay({ isVisible }: Sight): UnderWay {
  const [LOOK_MS, LOOKS] = [50, 22];
  const now = Date.now;
  const streams = new Map<EventSource, EventStream>();
  const stoodStill = new WeakMap<Element, string>();

  // A named event reaches only the listeners of that name.
  const listen = Reflect.get(EventTarget.prototype, 'addEventListener');
  function noteDelivery(this: EventSource): void {
    const stream = streams.get(this);
    if (stream) stream.hasDelivered = true;
  }
  (EventSource.prototype as EventTarget).addEventListener = function (
    this: EventSource,
    ...given: Parameters<typeof listen>
  ) {
    if (!/^(open|error)$/.test(given[0])) listen.call(this, given[0], noteDelivery);
    listen.apply(this, given);
  };
  window.EventSource = new Proxy(EventSource, {
    construct(target, given, kind) {
      const source = Reflect.construct(target, given, kind) as EventSource;
      streams.set(source, { url: source.url, since: now(), hasDelivered: false });
      listen.call(source, 'message', noteDelivery);
      return source;
    },
  });

  function eventStreams(): EventStream[] {
    for (const source of streams.keys()) if (source.readyState === source.CLOSED) streams.delete(source);
    return [...streams.values()];
  }

  const poseOf = (bar: Element): string =>
    [bar, ...bar.querySelectorAll('*')]
      .slice(0, 20)
      .map((part) => `${part.getAttribute('style')} ${part.getAttribute('class')}`)
      .join();

  async function isAnyMoving(bars: Element[]): Promise<boolean> {
    const shown = bars.filter((bar) => stoodStill.get(bar) !== poseOf(bar) && isVisible(bar)).slice(0, 20);
    if (shown.length === 0) return false;
    const poses = shown.map(poseOf);
    const moves = await new Promise<boolean>((resolve) => {
      let looks = 0;
      const timer = setInterval(() => {
        const hasMoved = shown.some((bar, at) => poseOf(bar) !== poses[at] || !bar.isConnected);
        if (!hasMoved && ++looks < LOOKS) return;
        clearInterval(timer);
        resolve(hasMoved);
      }, LOOK_MS);
    });
    if (!moves) for (const [at, bar] of shown.entries()) stoodStill.set(bar, poses[at]!);
    return moves;
  }

  return { eventStreams, isAnyMoving };
}
