/** Where a handler for an element's input hangs. */
export type Handler = 'element' | 'ancestor' | 'document';

/** What the page has done since a step began. */
export interface Reaction {
  changed: boolean;
  /** The overlay that the step's target was in has gone. */
  closed: boolean;
  /** How many handlers the target and its ancestors have. */
  handlers: number;
  /** What the page newly says is wrong with a field. */
  invalid: string[];
  /** Its other new alerts and error texts. */
  alerts: string[];
}

export interface Cover {
  text: string;
  /** A backdrop with nothing to press is a page that hangs, and not a tour. */
  hasButton: boolean;
}

/** The page as a step finds it. */
export interface Start {
  /** What came of the step before. */
  earlier: Reaction;
  inFrame: boolean;
  /** The nearest of the target's handlers that came later than the document. */
  lateHandler?: Handler;
  cover?: Cover;
  /** The dialog or banner that the target is in. `unasked`: it showed before any step at this address. */
  overlay?: { text: string; button: string; unasked: boolean };
}

export interface PageEffects {
  begin(element: Element | undefined): Start;
  reaction(): Reaction;
  hasHandler(element: Element, where: Handler): boolean;
  /** What lies over this element, or over the whole page. */
  cover(element?: Element): Cover | undefined;
  coverElement(element?: Element): Element | undefined;
  /** Drops what is sent on WebSockets, or stops that. Gives the number of frames dropped since the last call. */
  muteSockets(isMuted: boolean): number;
}

export function pageEffects(): PageEffects {
  const INPUT = 'click mousedown pointerdown touchstart dragstart input change submit keydown keyup'.split(' ');
  const DIALOG = 'dialog,[role=dialog],[role=alertdialog],[popover]';
  const BUTTON = 'button,a,[role=button],input[type=button],input[type=submit],input[type=checkbox],[class*=close i]';
  const BANNER = ['banner', 'notice', 'cookie', 'consent', 'announce', 'alert', 'tour', 'promo', 'welcome']
    .map((word) => `[class*=${word} i],[id*=${word} i]`)
    .concat('aside,[role=alert],[role=status]')
    .join(',');
  const ALERT = '[role=alert],[class*=error i],[id*=error i],[class*=invalid i],[class*=danger i]';
  const listeners = new WeakMap<EventTarget, { count: number; isLate: boolean }>();
  const observer = new MutationObserver(() => ((changed = true), observer.disconnect()));
  const refused = new Set<HTMLInputElement>();
  // A document in which no step has begun is itself the change.
  let changed = true;
  let isParsed = false;
  let target: Element | undefined;
  let overlay: Element | undefined;
  let known = new Set<string>();
  let arrival = { address: '', buttons: new WeakSet<Element>() };

  addEventListener('DOMContentLoaded', () => (isParsed = true), true);
  addEventListener('invalid', (event) => refused.add(event.target as HTMLInputElement), true);
  // oxlint-disable-next-line typescript/unbound-method
  EventTarget.prototype.addEventListener = new Proxy(EventTarget.prototype.addEventListener, {
    apply(add, owner: unknown, given: Parameters<EventTarget['addEventListener']>) {
      if (owner instanceof Node && INPUT.includes(given[0]))
        listeners.set(owner, { count: (listeners.get(owner)?.count ?? 0) + 1, isLate: isParsed });
      return Reflect.apply(add, owner, given);
    },
  });

  let sockets = { isMuted: false, dropped: 0 };
  // oxlint-disable-next-line typescript/unbound-method
  WebSocket.prototype.send = new Proxy(WebSocket.prototype.send, {
    apply(send, socket, given) {
      if (sockets.isMuted) sockets.dropped++;
      else Reflect.apply(send, socket, given);
    },
  });

  function muteSockets(isMuted: boolean): number {
    const { dropped } = sockets;
    sockets = { isMuted, dropped: 0 };
    return dropped;
  }

  const tidy = (text: string | null | undefined): string => (text ?? '').replace(/\s+/g, ' ').trim().slice(0, 3000);
  const shows = (one: Element): boolean => one.checkVisibility({ opacityProperty: true, visibilityProperty: true });
  const wordsOf = (one: Element): string => tidy(one instanceof HTMLElement ? one.innerText : one.textContent);
  const all = (selector: string, most: number): Element[] =>
    [...document.querySelectorAll(selector)].slice(0, most).filter(shows);
  const isFixed = (one: Element): boolean => getComputedStyle(one).position === 'fixed';

  function handlersOf(element: Element): { where: Handler; count: number; isLate: boolean }[] {
    return [...__qa.lineage(element), document].map((node) => {
      // Reading a handler that is an attribute would compile it.
      const inMarkup = INPUT.filter((type) => node instanceof Element && node.hasAttribute(`on${type}`));
      const assigned = INPUT.filter((type) => !inMarkup.includes(type) && Reflect.get(node, `on${type}`));
      const { count = 0, isLate = false } = listeners.get(node) ?? {};
      return {
        where: node === element ? 'element' : node === document ? 'document' : 'ancestor',
        count: count + inMarkup.length + assigned.length,
        isLate: isLate || assigned.length > 0,
      };
    });
  }

  function complaints(): Pick<Reaction, 'invalid' | 'alerts'> {
    const describe = (field: Element): string => {
      const { labels, validationMessage } = field as Partial<HTMLInputElement>;
      const ids = `${field.getAttribute('aria-errormessage')} ${field.getAttribute('aria-describedby')}`.split(' ');
      const said = ids.flatMap((id) => document.getElementById(id) ?? []).map(wordsOf);
      const name = tidy(labels?.[0]?.innerText ?? field.ariaLabel ?? field.getAttribute('name')) || 'A field';
      return `${name}: ${tidy(said.join(' ')) || validationMessage || 'not valid'}`;
    };
    const fields = [...[...refused].filter((one) => one.isConnected), ...all('[aria-invalid=true]', 50)];
    const alerts = all(ALERT, 100).filter((one) => !one.matches(`${BUTTON},body,html,:has(input,select,textarea)`));
    const outermost = alerts.filter((one) => !alerts.some((other) => other !== one && other.contains(one)));
    return { invalid: [...new Set(fields.map(describe))], alerts: outermost.map(wordsOf).filter(Boolean) };
  }

  function reaction(): Reaction {
    const { invalid, alerts } = complaints();
    return {
      changed: changed || refused.size > 0,
      closed: overlay !== undefined && !__qa.isVisible(overlay),
      handlers: target ? handlersOf(target).reduce((sum, { count }) => sum + count, 0) : 0,
      invalid: invalid.filter((text) => !known.has(text)),
      alerts: alerts.filter((text) => !known.has(text)),
    };
  }

  function coverElement(element?: Element): Element | undefined {
    const layerAt = (x: number, y: number): Element | undefined => {
      const hit = document.elementFromPoint(x, y);
      const layer = hit ? __qa.lineage(hit).findLast(isFixed) : undefined;
      return layer?.matches('html,body,:has(main,[role=main])') ? undefined : layer;
    };
    const box = element?.getBoundingClientRect();
    let layer = box && layerAt(box.x + box.width / 2, box.y + box.height / 2);
    if (!layer || layer.contains(element!)) {
      const layers = [0.5, 0.03, 0.97].map((share) => layerAt(innerWidth * share, innerHeight * share));
      const fills = (one?: Element): boolean => {
        const { width = 0, height = 0 } = one?.getBoundingClientRect() ?? {};
        return width * height > 0.9 * innerWidth * innerHeight;
      };
      layer = all('dialog:modal,[aria-modal=true]', 20).at(-1) ?? (layers.some(fills) ? layers[0] : undefined);
    }
    if (!layer) return undefined;
    // A backdrop has no words of its own.
    return wordsOf(layer) ? layer : (all(DIALOG, 20).at(-1) ?? layer);
  }

  function cover(element?: Element): Cover | undefined {
    const speaker = coverElement(element);
    return speaker && { text: wordsOf(speaker), hasButton: speaker.querySelector(BUTTON) !== null };
  }

  function overlayAround(element: Element): Element | undefined {
    const around = __qa.lineage(element).filter((one) => !one.matches('html,body'));
    const isBanner = (one: Element): boolean => one.matches(BANNER) && wordsOf(one) !== wordsOf(element);
    const found = around.find((one) => one.matches(DIALOG) || isFixed(one)) ?? around.find(isBanner);
    const asksForInput = found?.querySelector('textarea,select,input:not([type=checkbox],[type=button],[type=hidden])');
    return asksForInput || element.closest('tr,[role=row]') ? undefined : found;
  }

  function begin(element: Element | undefined): Start {
    const earlier = reaction();
    if (arrival.address !== location.href)
      arrival = { address: location.href, buttons: new WeakSet(all(BUTTON, 2000)) };
    refused.clear();
    known = new Set(Object.values(complaints()).flat());
    [target, overlay, changed] = [element, element && overlayAround(element), false];
    for (const root of new Set([document, element?.getRootNode() ?? document]))
      observer.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
    const labels = overlay ? [overlay, ...overlay.querySelectorAll('[aria-label]')].map((one) => one.ariaLabel) : [];
    return {
      earlier,
      inFrame: window !== top,
      lateHandler: element && handlersOf(element).find(({ isLate }) => isLate)?.where,
      cover: cover(),
      overlay: overlay && {
        text: tidy([wordsOf(overlay), ...labels].join(' ')),
        button: tidy(`${wordsOf(element!)} ${element!.ariaLabel ?? ''}`),
        unasked: arrival.buttons.has(element!.closest(BUTTON) ?? element!),
      },
    };
  }

  const hasHandler = (element: Element, wanted: Handler): boolean =>
    handlersOf(element).some(({ where, count }) => where === wanted && count > 0);

  return { begin, reaction, hasHandler, cover, coverElement, muteSockets };
}
