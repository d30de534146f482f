import type { Sight } from './sight.js';

export interface BlindSpots {
  /** The words in each closed shadow root that shows, within these elements. */
  closedTexts(scopes: Element[]): string[];
  /** The words of a row or card, in or around these elements, that a script changes under the pointer and that it is not over. */
  unhoveredRow(scopes: Element[]): string | undefined;
}

/** Places where a page may have something that no look at its document finds. */
export function blindSpots({ lineage, isVisible, textOf }: Sight): BlindSpots {
  const MOST_ELEMENTS = 5000;
  const closed = new WeakMap<Element, ShadowRoot>();
  const listening = new WeakSet<EventTarget>();

  // oxlint-disable-next-line typescript/unbound-method
  Element.prototype.attachShadow = new Proxy(Element.prototype.attachShadow, {
    apply(attach, host: Element, given: [ShadowRootInit]) {
      const root = attach.apply(host, given);
      if (root.mode === 'closed') closed.set(host, root);
      return root;
    },
  });
  // oxlint-disable-next-line typescript/unbound-method
  EventTarget.prototype.addEventListener = new Proxy(EventTarget.prototype.addEventListener, {
    apply(add, owner: unknown, given: Parameters<EventTarget['addEventListener']>) {
      if (owner instanceof Element && /^mouse(enter|over)$/.test(given[0])) listening.add(owner);
      return Reflect.apply(add, owner, given);
    },
  });

  const partsOf = (scopes: Element[]): Element[] =>
    scopes.flatMap((scope) => [scope, ...scope.querySelectorAll('*')]).slice(0, MOST_ELEMENTS);

  function closedTexts(scopes: Element[]): string[] {
    return partsOf(scopes)
      .filter((host) => closed.has(host) && isVisible(host))
      .flatMap((host) => [...closed.get(host)!.childNodes])
      .map((node) => (node instanceof Element ? textOf(node) : node instanceof Text ? node.data : ''));
  }

  /** React listens at its root, and keeps each element's handlers on that element. */
  function reactsToPointer(element: Element): boolean {
    const key = Object.keys(element).find((name) => name.startsWith('__reactProps$'));
    const { onMouseEnter, onMouseOver } = (key ? Reflect.get(element, key) : {}) as Record<string, unknown>;
    const isInMarkup = element.matches('[onmouseenter],[onmouseover]');
    return isInMarkup || listening.has(element) || Boolean(onMouseEnter ?? onMouseOver ?? ownHandlerOf(element));
  }
  const ownHandlerOf = ({ onmouseenter, onmouseover }: Partial<HTMLElement>): unknown => onmouseenter ?? onmouseover;

  function isRow(element: Element): boolean {
    const NO_ROW = 'a,button,svg,nav,header,[role=button],[role=menu],[role=listbox],[role=status],[aria-live]';
    if (element.closest(NO_ROW)) return false;
    const isLike = (other: Element | null): boolean => other?.localName === element.localName && reactsToPointer(other);
    const siblings = [element.previousElementSibling, element.nextElementSibling];
    return element.matches('tr,li,article,[role=row],[role=listitem]') || siblings.some(isLike);
  }

  function unhoveredRow(scopes: Element[]): string | undefined {
    const rows = [...partsOf(scopes), ...scopes.flatMap(lineage)].filter((one) => reactsToPointer(one) && isRow(one));
    // On a page with no doctype, `:hover` alone matches only links.
    return rows.some((row) => row.matches(':hover:not(html)'))
      ? undefined
      : rows.map((row) => textOf(row)).find(Boolean);
  }

  return { closedTexts, unhoveredRow };
}
