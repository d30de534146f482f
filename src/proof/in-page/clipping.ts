import type { Sight } from './sight.js';

/** Where something starts and ends along one axis, in the viewport's coordinates. */
export type Span = [from: number, to: number];
/** Across, then down. */
export type Area = [Span, Span];

/** A box that cuts off or scrolls what is in it, and the next such box around it. The viewport has no element. */
export interface Pane {
  element?: Element;
  port: Area;
  axes: Axis[];
  outer?: Pane;
}

interface Axis {
  clips: boolean;
  /** How far a user can still scroll back and on. None: a user cannot scroll it. */
  room?: Span;
  /** Scrolling starts at the far end, as in a right-to-left page or a chat. */
  reversed: boolean;
}

export interface Clipping {
  /** Keeps each answer until the running script ends, since nothing can move before then. */
  briefly: <Key, Value>(compute: (key: Key) => Value) => (key: Key) => Value;
  styleOf: (element: Element) => CSSStyleDeclaration;
  parentOf: (element: Element) => Element | undefined;
  areaOf: (box: DOMRect) => Area;
  isInTopLayer: (element: Element) => boolean;
  /** The innermost pane that holds an element's box. */
  paneAround: (element: Element) => Pane;
  /** The innermost pane that holds an element's content. */
  paneWithin: (element: Element) => Pane;
  /** Where in a pane's port an area shows, or can be brought to show by scrolling. Undefined: nowhere. */
  through: (area: Area, pane: Pane, scrolling: boolean) => Area | undefined;
}

export function clipping({ lineage }: Sight): Clipping {
  // A scrollbar that a script draws has `overflow: hidden`, and gives itself away by taking over the wheel.
  const takesWheel = new WeakSet<EventTarget>();
  // oxlint-disable-next-line typescript/unbound-method
  EventTarget.prototype.addEventListener = new Proxy(EventTarget.prototype.addEventListener, {
    apply(add, target: unknown, given: Parameters<EventTarget['addEventListener']>) {
      const isPassive = given[0] === 'wheel' && (given[2] as AddEventListenerOptions | undefined)?.passive;
      if (given[0] === 'wheel' && !isPassive && target instanceof Element) takesWheel.add(target);
      return Reflect.apply(add, target, given);
    },
  });

  function briefly<Key, Value>(compute: (key: Key) => Value): (key: Key) => Value {
    const known = new Map<Key, Value>();
    return (key) => {
      if (known.size === 0) void Promise.resolve().then(() => known.clear());
      if (!known.has(key)) known.set(key, compute(key));
      return known.get(key)!;
    };
  }

  const styleOf = briefly((element: Element) => getComputedStyle(element));
  const parentOf = (element: Element): Element | undefined =>
    element.assignedSlot ?? element.parentElement ?? (element.parentNode as ShadowRoot | null)?.host;
  const areaOf = ({ left, right, top, bottom }: DOMRect): Area => [
    [left, right],
    [top, bottom],
  ];
  const isInTopLayer = (element: Element): boolean => element.matches(':modal,:popover-open');

  function axesOf(scroller: Element, style: CSSStyleDeclaration, overflows: string[]): Axis[] {
    const flow = style.display.endsWith('flex') && scroller !== document.scrollingElement ? style.flexDirection : '';
    const reversed = [
      (style.direction === 'rtl' || style.writingMode === 'vertical-rl') !== (flow === 'row-reverse'),
      flow === 'column-reverse',
    ];
    return overflows.map((overflow, at) => {
      const axis = { clips: overflow !== 'visible', reversed: reversed[at]! };
      if (!/auto|scroll/.test(overflow) && !(overflow === 'hidden' && takesWheel.has(scroller))) return axis;
      const gone = Math.abs(at ? scroller.scrollTop : scroller.scrollLeft);
      const whole = at ? scroller.scrollHeight - scroller.clientHeight : scroller.scrollWidth - scroller.clientWidth;
      return { ...axis, room: axis.reversed ? [whole - gone, gone] : [gone, whole - gone] };
    });
  }

  /** The element whose `overflow` is the viewport's. */
  const pageBox = (): Element =>
    styleOf(document.documentElement).overflow === 'visible' && document.body
      ? document.body
      : document.documentElement;

  /** What is fixed does not move when the page scrolls. */
  const viewport = briefly((isFixed: boolean): Pane => {
    const port = areaOf(new DOMRect(0, 0, innerWidth, innerHeight));
    const { overflowX, overflowY } = styleOf(pageBox());
    const overflows = [overflowX, overflowY].map((one) => (isFixed ? 'clip' : one.replace('visible', 'auto')));
    const root = document.documentElement;
    const axes = axesOf(document.scrollingElement ?? root, styleOf(document.body ?? root), overflows);
    return { port, axes, outer: isFixed ? undefined : viewport(true) };
  });

  const holdsFixed = briefly((element: Element): boolean => {
    const style = styleOf(element);
    const effects = [style.transform, style.translate, style.scale, style.rotate, style.perspective, style.filter];
    return (
      [...effects, style.backdropFilter].some((effect) => effect !== 'none') ||
      /transform|paint|layout|strict|content/.test(style.willChange + style.contain)
    );
  });

  const paneAround = briefly((element: Element): Pane => {
    const { position } = styleOf(element);
    let holder = parentOf(element);
    if (position === 'absolute' || position === 'fixed') {
      const holds = (around: Element): boolean =>
        holdsFixed(around) || (position === 'absolute' && styleOf(around).position !== 'static');
      holder = isInTopLayer(element) ? undefined : lineage(element).slice(1).find(holds);
    }
    return holder ? paneWithin(holder) : viewport(position === 'fixed');
  });

  const paneWithin = briefly((element: Element): Pane => {
    const [outer, style] = [paneAround(element), styleOf(element)];
    const isContained = /paint|strict|content/.test(style.contain);
    if (style.overflow === 'visible' && !isContained) return outer;
    if (element === pageBox() || /^(inline|contents|table-row.*)$/.test(style.display)) return outer;
    if (element instanceof SVGElement && element.ownerSVGElement) return outer;
    const overflows = [style.overflowX, style.overflowY].map((one) =>
      isContained && one === 'visible' ? 'clip' : one,
    );
    return { element, port: areaOf(element.getBoundingClientRect()), axes: axesOf(element, style, overflows), outer };
  });

  function through(area: Area, { port, axes }: Pane, scrolling: boolean): Area | undefined {
    const spans = area.map(([from, to], at): Span | undefined => {
      const [{ clips, room, reversed }, [start, end]] = [axes[at]!, port[at]!];
      if (!clips) return [from, to];
      let [back, on] = scrolling && room ? room : [0, 0];
      // What lies ahead can be reached even if the browser has put off laying it out.
      if (scrolling && room && reversed) back = Math.max(back, start - from);
      else if (scrolling && room) on = Math.max(on, to - end);
      const shown: Span = [Math.max(from - on, start), Math.min(to + back, end)];
      // The next slide often shows by a rounding error.
      return shown[1] - shown[0] >= Math.min(2, to - from - 0.01) ? shown : undefined;
    });
    return spans[0] && spans[1] && [spans[0], spans[1]];
  }

  return { briefly, styleOf, parentOf, areaOf, isInTopLayer, paneAround, paneWithin, through };
}
