import type { Sight } from './sight.js';

export interface Hover {
  /** Gives a test for a hidden element: whether it belongs to a control that the style sheets show under the pointer. */
  showsOnHover: () => (element: Element) => boolean;
}

/** Moving the pointer to find out could close a menu or hold a toast, so the rules are read. */
export function hover({ lineage }: Sight): Hover {
  const CONTROL = 'a[href],button,input,select,[role=button],[role=link],[role^=menuitem]';
  const HOVER = /(?<!\\):hover\b/g;
  const HIDING = { display: /^none$/, opacity: /^0%?$/, visibility: /^(hidden|collapse)$/ };
  type Property = keyof typeof HIDING;
  interface HoverRule {
    selector: string;
    style: CSSStyleDeclaration;
  }

  function* rulesIn(group: object | null, outer = ''): Generator<HoverRule> {
    let rules: CSSRuleList | undefined;
    try {
      rules = (group as Partial<CSSGroupingRule> | null)?.cssRules;
    } catch {
      // The sheet of another origin is closed to the page.
    }
    for (const rule of rules ?? []) {
      if (rule instanceof CSSMediaRule && !matchMedia(rule.conditionText).matches) continue;
      const { selectorText = '&', style } = rule as Partial<CSSStyleRule>;
      const selector = selectorText.replace(/(?<!\\)&/g, () => (outer ? `:is(${outer})` : ':root'));
      if (style && selector.search(HOVER) >= 0) yield { selector, style };
      yield* rulesIn(
        rule instanceof CSSImportRule ? rule.styleSheet : rule,
        rule instanceof CSSStyleRule ? selector : outer,
      );
    }
  }

  function showsOnHover(): (element: Element) => boolean {
    const byRoot = new Map<Node, HoverRule[]>();
    const rulesFor = (element: Element): HoverRule[] => {
      const root = element.getRootNode() as Document;
      const sheets = (): CSSStyleSheet[] => [...(root.styleSheets ?? []), ...(root.adoptedStyleSheets ?? [])];
      if (!byRoot.has(root))
        byRoot.set(
          root,
          sheets().flatMap((sheet) => [...rulesIn(sheet)]),
        );
      return byRoot.get(root)!;
    };
    /** A rule that shows it begins to apply, or one that hides it, such as `:not(:hover)`, ceases to. */
    const isLifted = (element: Element, property: Property): boolean =>
      rulesFor(element).some(({ selector, style }) => {
        const value = style.getPropertyValue(property);
        if (!value) return false;
        // Within :is(), what is valid only in a style sheet matches nothing and does not throw.
        const [now, hovered] = [selector, selector.replace(HOVER, ':is(*)')].map((one) =>
          element.matches(`:is(${one})`),
        );
        return now !== hovered && now === HIDING[property].test(value);
      });
    const hides = (element: Element, property: Property): boolean =>
      HIDING[property].test(getComputedStyle(element)[property]);

    return (element) => {
      const around = lineage(element);
      // Visibility is inherited, so the outermost element that has it is the one to be changed.
      const unseen = around.findIndex((one) => !hides(one, 'visibility'));
      const causes = around.flatMap((one, at) =>
        (['display', 'opacity', 'visibility'] as const)
          .filter((property) => (property === 'visibility' ? at === unseen - 1 : hides(one, property)))
          .map((property) => ({ one, property })),
      );
      return (
        causes.some(({ one }) => one.matches(CONTROL) || one.querySelector(CONTROL)) &&
        causes.every(({ one, property }) => isLifted(one, property))
      );
    };
  }

  return { showsOnHover };
}
