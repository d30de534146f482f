// Functions under in-page/ are sent to the browser as source text: they can use nothing from outside themselves.

/** Gives what to keep of a text in an element. Without `node`, the text is a caption or generated content. */
export type TextFilter = (text: string, element: Element, node?: Text) => string;

/** What is rendered, even if something cuts it off or lies over it. For what a user can see, ask `View`. */
export interface Sight {
  /** The element and those around it, innermost first, through shadow roots. */
  lineage: (element: Element) => Element[];
  isVisible: (element: Element) => boolean;
  /** What a person can read: a line for each block. `styled` applies CSS text-transform. */
  textOf: (element: Element, styled?: boolean, filter?: TextFilter) => string;
  /** Does work that changes nothing in the page. Elements that share ancestors or parts then have those read once. */
  atOneMoment: <Result>(work: () => Result) => Result;
}

export function sight(): Sight {
  const GAP = '\u2063';
  let known: { concealing: Map<Element, boolean>; texts: [Map<Element, string>, Map<Element, string>] } | undefined;

  function atOneMoment<Result>(work: () => Result): Result {
    known = { concealing: new Map(), texts: [new Map(), new Map()] };
    try {
      return work();
    } finally {
      known = undefined;
    }
  }

  function once<Value>(answers: Map<Element, Value> | undefined, element: Element, compute: () => Value): Value {
    const answer = answers?.get(element) ?? compute();
    answers?.set(element, answer);
    return answer;
  }

  function lineage(element: Element): Element[] {
    const all: Element[] = [];
    for (let at: Element | null | undefined = element; at;) {
      all.push(at);
      at = at.assignedSlot ?? at.parentElement ?? (at.parentNode as ShadowRoot | null)?.host;
    }
    return all;
  }

  /** The far side of a card that flips. */
  function facesAway(element: Element): boolean {
    const turns = lineage(element).map((one) => new DOMMatrix(getComputedStyle(one).transform));
    return turns.reduce((inner, outer) => outer.multiply(inner)).m33 < 0;
  }

  /** Whether this element hides itself and everything in it. */
  function conceals(element: Element, style: CSSStyleDeclaration): boolean {
    if (style.display === 'none' || style.opacity === '0') return true;
    if (/^(inset\((50|100)%\)|inset\([^)]*100%|circle\(0(px|%))/.test(style.clipPath)) return true;
    if (style.backfaceVisibility === 'hidden' && facesAway(element)) return true;
    const placed = style.position === 'fixed' || style.position === 'absolute';
    if ((!placed && style.overflow === 'visible') || /^(html|body)$/.test(element.localName)) return false;
    if (style.display === 'contents' || style.display === 'inline') return false;
    const box = element.getBoundingClientRect();
    if ((box.width <= 1 && style.overflowX !== 'visible') || (box.height <= 1 && style.overflowY !== 'visible')) {
      return true;
    }
    if (!placed || box.width === 0 || box.height === 0) return false;
    if (/^rect\((0|1)px(, (0|1)px){3}\)$/.test(style.getPropertyValue('clip'))) return true;
    if (style.position === 'absolute') {
      const scrolled = lineage(element).some((around) => around.scrollLeft !== 0);
      return !scrolled && box.right <= 0;
    }
    return box.right <= 0 || box.bottom <= 0 || box.left >= innerWidth || box.top >= innerHeight;
  }

  const isConcealing = (element: Element): boolean =>
    once(known?.concealing, element, () => conceals(element, getComputedStyle(element)));
  const isExposed = (element: Element): boolean => element.isConnected && !lineage(element).some(isConcealing);

  function isVisible(element: Element): boolean {
    const list = element.localName === 'option' && element.closest('select');
    if (list) return !(element as HTMLElement).hidden && isVisible(list);
    // A styled checkbox hides the real one behind its label.
    if (element instanceof HTMLInputElement && /checkbox|radio|file/.test(element.type) && element.checkVisibility()) {
      if ([...(element.labels ?? [])].some(isVisible)) return true;
    }
    if (!isExposed(element)) return false;
    const style = getComputedStyle(element);
    const box = element.getBoundingClientRect();
    // A straight line in a drawing has a length and no breadth.
    const hasSize = element instanceof SVGElement ? box.width + box.height > 0 : box.width > 0 && box.height > 0;
    if (hasSize) return style.visibility === 'visible' && element.checkVisibility();
    return [...(element.shadowRoot ?? element).children].some(isVisible) || textOf(element) !== '';
  }

  function transformed(text: string, transform: string): string {
    if (transform === 'uppercase') return text.toUpperCase();
    if (transform === 'lowercase') return text.toLowerCase();
    return transform === 'capitalize' ? text.replace(/(?<![\p{L}'’])\p{L}/gu, (first) => first.toUpperCase()) : text;
  }

  function generated(element: Element, side: string): string {
    const style = getComputedStyle(element, side);
    const text = /^"((?:[^"\\]|\\.)*)"/.exec(style.content)?.[1];
    if (!text || style.display === 'none' || style.opacity === '0' || style.visibility !== 'visible') return '';
    // Icon fonts draw private characters.
    return GAP + text.replace(/\\[0-9a-f]+ ?|\p{Co}/gu, '').replaceAll('\\', '') + GAP;
  }

  function childrenOf(element: Element): Iterable<Node> {
    if (element instanceof HTMLSlotElement && element.assignedNodes().length > 0) return element.assignedNodes();
    if (element instanceof HTMLDetailsElement && !element.open) return element.querySelectorAll(':scope > summary');
    return (element.shadowRoot ?? element).childNodes;
  }

  /** What a control shows as its caption. What was typed into one is a value, not text. */
  function captionOf(element: Element): string | undefined {
    if (element instanceof HTMLInputElement) return /^(submit|button|reset)$/.test(element.type) ? element.value : '';
    if (element instanceof HTMLSelectElement) {
      const shown = element.multiple || element.size > 1 ? element.options : element.selectedOptions;
      return [...shown].map((option) => option.label).join('\n');
    }
    return /^(textarea|iframe|canvas|video|audio|noscript|script|style|title|desc|defs)$/.test(element.localName)
      ? ''
      : undefined;
  }

  /** An icon, whose strokes need not be read one by one. */
  const isWordless = (element: Element): boolean =>
    element instanceof SVGSVGElement && element.textContent === '' && !element.querySelector('foreignObject');

  function textOf(root: Element, styled = false, filter?: TextFilter): string {
    if (!isExposed(root) || (getComputedStyle(root).display !== 'contents' && !root.checkVisibility())) {
      return root instanceof HTMLOptionElement && isVisible(root) ? root.label : '';
    }
    // Reading ::before and ::after triples the cost, which a table of thousands of rows cannot afford.
    let budget = 3000;
    const texts = styled || filter ? undefined : known?.texts;
    const visit = (element: Element, inRow: boolean): string =>
      once(texts?.[inRow ? 1 : 0], element, () => read(element, inRow));
    const read = (element: Element, inRow: boolean): string => {
      const style = getComputedStyle(element);
      if (conceals(element, style) || style.contentVisibility === 'hidden') return '';
      const { display } = style;
      let edge = element.localName === 'br' ? '\n' : '';
      if (display === 'inline') {
        const spaces = [style.marginLeft, style.marginRight, style.paddingLeft, style.paddingRight];
        if (spaces.some((space) => parseFloat(space) > 0) || element instanceof SVGElement) edge = GAP;
      } else if (display !== 'contents') edge = inRow || display.startsWith('inline') ? GAP : '\n';
      if (isWordless(element)) return edge;
      let inner = '';
      const shows = style.visibility === 'visible' && style.fontSize !== '0px';
      const folds = style.whiteSpace.startsWith('pre') ? /[ \t]+/g : /[ \t\r\n]+/g;
      const add = (whole: string, node?: Text): void => {
        if (!shows || !whole) return;
        const kept = filter ? filter(whole, element, node) || GAP : whole;
        const text = node ? kept.replace(folds, ' ') : kept;
        inner += styled ? transformed(text, style.textTransform) : text;
      };
      const caption = captionOf(element);
      if (caption === undefined) {
        const decorated = budget-- > 0;
        const isRow = display.endsWith('flex') && style.flexDirection.startsWith('row');
        if (decorated) add(generated(element, '::before'));
        for (const child of childrenOf(element)) {
          if (child instanceof Element) inner += visit(child, isRow);
          else if (child instanceof Text) add(child.data, child);
        }
        if (decorated) add(generated(element, '::after'));
      } else add(caption);
      return edge + inner + edge;
    };
    return visit(root, false)
      .split('\n')
      .map((line) => line.replace(/^[\s\u2063]+|[\s\u2063]+$/g, ''))
      .filter(Boolean)
      .join('\n');
  }

  return { lineage, isVisible, textOf, atOneMoment };
}
