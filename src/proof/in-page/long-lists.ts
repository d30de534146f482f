import type { Clipping, Pane } from './clipping.js';
import type { View } from './view.js';

/** A list that scrolls, and so may have items that are not rendered. */
export interface LongList {
  id: number;
  sideways: boolean;
  /** Changes when its rendered items do. */
  signature: number;
  /** It was scrolled from end to end with these items, and they stayed. */
  plain: boolean;
}

export interface Scrolled {
  signature: number;
  /** The page has heard of the scroll, and has drawn items with something in them wherever they show. */
  drawn: boolean;
  atEnd: boolean;
  length: number;
  /** The offset that lies a few screens ahead. */
  ahead: number;
}

export type Stop = 'start' | 'next' | 'last item' | 'end' | 'back';

/** Where an element is in what scrolls it, which scrolling does not change. */
export interface Place {
  x: number;
  y: number;
  width: number;
  height: number;
  rtl: boolean;
  /** It follows the scrolling, as a sticky heading does. */
  sticks: boolean;
}

export interface LongLists {
  /** Limits the next `longLists` to those that hold these elements, or that they hold. */
  aimAt(elements: Element[], areItems: boolean): number;
  longLists(mustBeAimed: boolean): LongList[];
  scrollList(id: number, stop: Stop): void;
  scrolled(id: number): Scrolled;
  notePlain(id: number): void;
  placeOf(element: Element): Place;
}

export function longLists({ isSeen }: View, { briefly, styleOf, parentOf, paneWithin }: Clipping): LongLists {
  interface Known {
    scroller: Element;
    axis: 0 | 1;
    list: Element;
    home: number;
    plain?: number;
    heard: boolean;
  }
  const known: Known[] = [];
  let aimed: { elements: Element[]; areItems: boolean } | undefined;

  const offsetOf = ({ scroller, axis }: Known): number => (axis ? scroller.scrollTop : scroller.scrollLeft);
  const lengthOf = ({ scroller, axis }: Known): number => (axis ? scroller.scrollHeight : scroller.scrollWidth);
  const spanOf = (element: Element, axis: number): [number, number] => {
    const box = element.getBoundingClientRect();
    return axis ? [box.top, box.bottom] : [box.left, box.right];
  };
  const itemsOf = (list: Element): Element[] => [...list.children].filter((one) => one.textContent.trim() !== '');
  function extentOf(list: Element, axis: number): [number, number] {
    const items = itemsOf(list);
    // Recycled rows come in any order, but there are never many of them.
    const spans = (items.length > 300 ? [items[0]!, items.at(-1)!] : items).flatMap((one) => spanOf(one, axis));
    return [Math.min(...spans), Math.max(...spans)];
  }

  function signatureOf(list: Element): number {
    const text = list.textContent;
    let hash = list.childElementCount;
    for (let at = 0; at < text.length; at++) hash = (hash * 31 + text.charCodeAt(at)) | 0;
    return hash;
  }

  function scrollerOf(list: Element, axis: number): Pane | undefined {
    let pane: Pane | undefined = paneWithin(list);
    while (pane && !pane.axes[axis]!.room?.some((room) => room > 1)) pane = pane.outer;
    return pane;
  }

  function* everyList(root: ParentNode): Generator<Element> {
    for (const element of root.querySelectorAll('*')) {
      if (element.shadowRoot) yield* everyList(element.shadowRoot);
      if (element.childElementCount < 2 || element.matches('head,select,svg,svg *,nav,nav *,form')) continue;
      const { localName } = element.children[element.childElementCount >> 1]!;
      const alike = [...element.children].filter((one) => one.localName === localName).length;
      if (!/^(p|td|th|br|script)$/.test(localName) && alike >= (element.matches('tbody,ul,ol,[role]') ? 2 : 4))
        yield element;
    }
  }

  function find(): Pick<Known, 'scroller' | 'axis' | 'list'>[] {
    return [...everyList(document)].flatMap((list) => {
      const items = itemsOf(list);
      if (items.length < 2) return [];
      const [first, second] = items.map((one, at) => (at < 2 ? one.getBoundingClientRect() : undefined));
      const isPlaced = styleOf(items[1]!).position === 'absolute';
      const axis = isPlaced && first!.top === second!.top && first!.height * 2 > list.clientHeight ? 0 : 1;
      const pane = scrollerOf(list, axis);
      if (!pane) return [];
      const [[from, to], [start, end]] = [extentOf(list, axis), pane.port[axis]];
      const [top, bottom] = spanOf(list, axis);
      const fills = Math.max(to - from, bottom - top) >= (end - start) / 2;
      return fills ? { scroller: pane.element ?? document.scrollingElement!, axis, list } : [];
    });
  }

  /** A page may replace its list as it scrolls. */
  function listOf(one: Known): Element {
    if (!one.list.isConnected)
      one.list = find().find(({ scroller, axis }) => scroller === one.scroller && axis === one.axis)?.list ?? one.list;
    return one.list;
  }

  function isAimedAt(list: Element): boolean {
    if (!aimed) return true;
    const { elements, areItems } = aimed;
    const holders = new Set<Element>();
    for (let at: Element | undefined = list; at; at = parentOf(at)) holders.add(at);
    const grid = list.closest('[role=grid],[role=treegrid]') ?? list;
    return elements.some((one) => holders.has(one) || (areItems && grid.contains(one)));
  }

  function portOf({ scroller, axis }: Known): [number, number] {
    return scroller === document.scrollingElement ? [0, axis ? innerHeight : innerWidth] : spanOf(scroller, axis);
  }

  /** -1 where scrolling starts at the far end. */
  const directionOf = (one: Known): number => (scrollerOf(listOf(one), one.axis)?.axes[one.axis]!.reversed ? -1 : 1);

  addEventListener(
    'scroll',
    (event) => {
      const target = event.target === document ? document.scrollingElement : event.target;
      for (const one of known) if (one.scroller === target) one.heard = true;
    },
    true,
  );

  const scrollOffset = briefly((element: Element): { x: number; y: number; sticks: boolean } => {
    const [parent, { position }] = [parentOf(element), styleOf(element)];
    if (!parent || position === 'fixed') return { x: 0, y: 0, sticks: false };
    const { x, y, sticks } = scrollOffset(parent);
    return { x: x + parent.scrollLeft, y: y + parent.scrollTop, sticks: sticks || position === 'sticky' };
  });

  return {
    aimAt(elements, areItems) {
      aimed = elements.length > 0 ? { elements, areItems } : undefined;
      return elements.length;
    },
    longLists(mustBeAimed) {
      const ids = new Set<number>();
      const found = mustBeAimed && !aimed ? [] : find().filter(({ list }) => isAimedAt(list) && isSeen(list));
      aimed = undefined;
      // The list with the most items stands for all that scroll with it.
      for (const { scroller, axis, list } of found.sort(
        (a, b) => a.list.childElementCount - b.list.childElementCount,
      )) {
        const id = known.findIndex((one) => one.scroller === scroller && one.axis === axis);
        const one = known[id] ?? { scroller, axis, list, home: 0, heard: true };
        Object.assign(one, { list, home: offsetOf(one) });
        ids.add(id < 0 ? known.push(one) - 1 : id);
      }
      return [...ids].map((id) => {
        const { axis, list, plain } = known[id]!;
        const signature = signatureOf(list);
        return { id, sideways: axis === 0, signature, plain: plain === signature };
      });
    },
    scrollList(id, stop) {
      const one = known[id]!;
      const [before, direction, [start, end]] = [offsetOf(one), directionOf(one), portOf(one)];
      const [from, to] = extentOf(listOf(one), one.axis);
      const beyond = direction > 0 ? to - end : start - from;
      const offsets = {
        start: 0,
        // All that is rendered has been read, so the next stop can begin where that ends.
        next: before + direction * ((end - start) * 0.8 + Math.max(0, beyond - (end - start) * 0.5)),
        'last item': before + direction * (beyond + 50),
        end: direction * lengthOf(one),
        back: one.home,
      };
      one.scroller.scrollTo({ [one.axis ? 'top' : 'left']: offsets[stop], behavior: 'instant' });
      one.heard = offsetOf(one) === before;
    },
    scrolled(id) {
      const one = known[id]!;
      const list = listOf(one);
      const [[start, end], [from, to], [top, bottom]] = [portOf(one), extentOf(list, one.axis), spanOf(list, one.axis)];
      const size = one.axis ? one.scroller.clientHeight : one.scroller.clientWidth;
      const atEnd = Math.abs(offsetOf(one)) + size >= lengthOf(one) - 2;
      // Within a box of its own, a list that only moves its rendered items should still fill the box.
      const isOwn = one.scroller !== document.scrollingElement && !atEnd && offsetOf(one) !== 0;
      const [low, high] = isOwn ? [start, end] : [Math.max(start, top), Math.min(end, bottom)];
      const slack = Math.max(60, (end - start) / 5);
      const isFilled = low >= high || (from <= low + slack && to >= high - slack);
      const isWaiting = list.querySelector('[aria-busy=true],[class*=skeleton i]') !== null;
      const [drawn, ahead] = [one.heard && isFilled && !isWaiting, Math.abs(offsetOf(one)) + 3 * size];
      return { signature: signatureOf(list), drawn, atEnd, length: lengthOf(one), ahead };
    },
    notePlain(id) {
      known[id]!.plain = signatureOf(listOf(known[id]!));
    },
    placeOf(element) {
      // Of words that wrap, the first line.
      const { x, y, width, height } = element.getClientRects()[0] ?? element.getBoundingClientRect();
      const offset = scrollOffset(element);
      const rtl = styleOf(parentOf(element) ?? element).direction === 'rtl';
      return { x: x + offset.x, y: y + offset.y, width, height, rtl, sticks: offset.sticks };
    },
  };
}
