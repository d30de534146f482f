import type { Hover } from './hover.js';
import type { Sight } from './sight.js';
import type { View } from './view.js';

export interface Reveals {
  /** Scrolls to the next part that may show only once it is in the window, and gives it time to. False: there is none. */
  revealNext(): Promise<boolean>;
  /** Scrolls back. */
  endReveals(): void;
}

/** Parts that fade in, or are rendered, when a user scrolls to them. */
export function reveals({ lineage, isVisible, isSeen, showsOnHover }: Sight & View & Hover): Reveals {
  const [LOOK_MS, LOOKS] = [25, 24];
  const MEDIA = 'a,button,img,picture,svg,video,iframe,canvas';
  const timeout = AbortSignal.timeout.bind(AbortSignal);
  const observed = new WeakSet<Element>();
  /** By sort, one that was in the window in vain. It stands for its like, as in a long table, unless it comes after all. */
  const inVain = new Map<string, Element>();
  const sortOf = (element: Element): string =>
    lineage(element)
      .slice(0, 3)
      .map(({ localName, classList }) => `${localName} ${classList.value}`)
      .join();
  const visited = new Set<Element>();
  const homes = new Map<Element, ScrollToOptions>();

  // oxlint-disable-next-line typescript/unbound-method
  IntersectionObserver.prototype.observe = new Proxy(IntersectionObserver.prototype.observe, {
    apply(observe, observer, [element]: [Element]) {
      observe.call(observer, element);
      observed.add(element);
    },
  });

  const isEmpty = (element: Element): boolean => element.textContent.trim() === '';
  const waits = (element: Element): boolean => element.isConnected && (isEmpty(element) || !isVisible(element));
  const isPlain = (element: Element): boolean => {
    const tried = inVain.get(sortOf(element));
    return tried !== undefined && waits(tried);
  };
  const isInWindow = (element: Element): boolean => {
    const { top, bottom } = element.getBoundingClientRect();
    return top >= 0 && (bottom <= innerHeight || top < innerHeight / 2);
  };

  function* waitingIn(root: Element): Generator<Element> {
    for (const element of (root.shadowRoot ?? root).children) {
      const { opacity, position, display } = getComputedStyle(element);
      if (display === 'none' || element.matches('svg')) continue;
      // What floats is a tooltip, a menu or another slide.
      if (opacity === '0') yield* /absolute|fixed/.test(position) || isEmpty(element) ? [] : [element];
      else if (!observed.has(element) || !isEmpty(element)) yield* waitingIn(element);
      else if (!element.matches(`${MEDIA},:has(${MEDIA})`)) yield element;
    }
  }

  async function revealNext(): Promise<boolean> {
    const isOnHover = showsOnHover();
    const waiting = [...waitingIn(document.documentElement)].filter((one) => !isPlain(one) && !visited.has(one));
    const next = waiting.find((one) => !isInWindow(one) && isSeen(lineage(one)[1]!) && !isOnHover(one));
    if (!next) return false;
    for (const one of lineage(next)) if (!homes.has(one)) homes.set(one, { top: one.scrollTop, left: one.scrollLeft });
    next.scrollIntoView({ block: next.clientHeight > innerHeight ? 'start' : 'center', behavior: 'instant' });
    const reached = waiting.filter((one) => one === next || (isInWindow(one) && !isOnHover(one)));
    for (let looks = 0; looks < LOOKS && reached.some(waits); looks++)
      await new Promise((passed) => timeout(LOOK_MS).addEventListener('abort', passed));
    for (const one of reached) visited.add(one);
    if (waits(next) && next.getAnimations().length === 0) inVain.set(sortOf(next), next);
    return true;
  }

  function endReveals(): void {
    for (const [one, home] of homes) one.scrollTo({ ...home, behavior: 'instant' });
    homes.clear();
    visited.clear();
  }

  return { revealNext, endReveals };
}
