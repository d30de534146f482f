import type { Sight } from './sight.js';

/** Two patterns for some words: anywhere, and with no letter joined to them. */
export interface SoughtWords {
  piece: string;
  whole: string;
}

export interface LongerWord {
  /** For each element that some words found: the longer word that has them, if it or their nearest holder has them no other way. */
  longerWords(elements: Element[], sought: SoughtWords[]): (string | undefined)[];
}

export function longerWords({ lineage }: Sight): LongerWord {
  const NAMING = ['aria-label', 'title', 'alt', 'placeholder'];

  /** A style may set an element apart from its neighbours, so with `apart` its edges end words. */
  function wordsIn(node: Node, apart: string): string {
    if (!(node instanceof Element)) return node instanceof Text ? node.data : '';
    if (node.matches('script,style')) return '';
    const parts = [...(node.shadowRoot?.childNodes ?? []), ...node.childNodes].map((child) => wordsIn(child, apart));
    const names = apart && NAMING.map((name) => `\n${node.getAttribute(name) ?? ''}`).join('');
    return apart + parts.join('') + names + apart;
  }

  /** All that an element may have been found by. */
  function textsOf(element: Element): string[] {
    const { labels, type = '', value } = element as Partial<HTMLInputElement>;
    const labelling = [...(labels ?? []), ...(element.ariaLabelledByElements ?? [])];
    const texts = [element, ...labelling].flatMap((one) => [wordsIn(one, '\n'), wordsIn(one, '')]);
    return /^(submit|button|reset)$/.test(type) ? [...texts, value ?? ''] : texts;
  }

  /** Many matches may lie in one holder of the words, which is then read once. */
  function finderOf({ piece, whole }: SoughtWords): (element?: Element) => string | undefined {
    const known = new Map<Element, string | undefined>();
    const [somewhere, asWords] = [piece, whole].map((source) => new RegExp(source, 'iu'));
    const read = (holder: Element): string | undefined => {
      const texts = textsOf(holder).filter((text) => somewhere!.test(text));
      if (texts.length === 0) return find(lineage(holder)[1]);
      return texts.some((text) => asWords!.test(text))
        ? undefined
        : new RegExp(`(?<!\\S)\\S*?${piece}\\S*`, 'iu').exec(texts[0]!)?.[0];
    };
    const find = (element?: Element): string | undefined =>
      element && (known.has(element) ? known : known.set(element, read(element))).get(element);
    return find;
  }

  return {
    longerWords(elements, sought) {
      const finders = sought.map(finderOf);
      return elements.map((element) => finders.map((find) => find(element)).find(Boolean));
    },
  };
}
