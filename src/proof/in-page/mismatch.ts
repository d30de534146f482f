import type { Sight } from './sight.js';

/** Patterns for some words: anywhere, with no letter joined to them, and for what may negate them. */
export interface SoughtWords {
  piece: string;
  whole: string;
  negation: string;
}

/** An element has a target's words only as a piece of a longer word, after a "not", or in a part that is not rendered. */
export interface Mismatch {
  how: 'piece' | 'negated' | 'hidden';
  /** The words, with what is joined to them. */
  words: string;
  /** The texts that they were cut from. */
  within: string[];
}

export interface Mismatches {
  /** For each element that some words found. They are read in it, or in the nearest element around it that has them. */
  mismatches(elements: Element[], sought: SoughtWords[]): (Mismatch | undefined)[];
}

export function mismatches({ lineage }: Sight): Mismatches {
  const NAMING = ['aria-label', 'title', 'alt', 'placeholder'];
  type Test = (element: Element) => boolean;

  const isRendered: Test = (element) =>
    element instanceof HTMLOptionElement
      ? element.selected || element.checkVisibility()
      : element.checkVisibility() || element.matches('optgroup') || getComputedStyle(element).display === 'contents';

  /** A style may set an element apart from its neighbours, so with `apart` its edges end words. */
  function wordsIn(node: Node, apart: string, counts: Test): string {
    if (!(node instanceof Element)) return node instanceof Text ? node.data : '';
    if (node.matches('script,style') || !counts(node)) return '';
    const children = [...(node.shadowRoot?.childNodes ?? []), ...node.childNodes];
    const names = apart && NAMING.map((name) => `\n${node.getAttribute(name) ?? ''}`).join('');
    return apart + children.map((child) => wordsIn(child, apart, counts)).join('') + names + apart;
  }

  /** All that an element may have been found by. */
  function textsOf(element: Element, counts: Test = () => true): string[] {
    const { labels, type = '', value } = element as Partial<HTMLInputElement>;
    const labelling = [...(labels ?? []), ...(element.ariaLabelledByElements ?? [])];
    const texts = ['\n', ''].flatMap((apart) => [
      wordsIn(element, apart, counts),
      ...labelling.map((one) => wordsIn(one, apart, (part) => part.localName !== 'option' || counts(part))),
    ]);
    return /^(submit|button|reset)$/.test(type) ? [...texts, value ?? ''] : texts;
  }

  /** Many matches may lie in one holder of the words, which is then read once. */
  function finderOf({ piece, whole, negation }: SoughtWords): (element?: Element) => Mismatch | undefined {
    const known = new Map<Element, Mismatch | undefined>();
    const [somewhere, asWords, negating] = [
      new RegExp(piece, 'iu'),
      new RegExp(whole, 'giu'),
      new RegExp(negation, 'iu'),
    ];
    const read = (holder: Element): Mismatch | undefined => {
      const all = textsOf(holder).filter((text) => somewhere.test(text));
      if (all.length === 0) return find(lineage(holder)[1]);
      // A button keeps its name where a narrow window hides its label.
      const isJudgedWhole = !holder.checkVisibility() || holder.closest('a,button,[role=button],[role=tab]');
      const texts = isJudgedWhole ? all : textsOf(holder, isRendered).filter((text) => somewhere.test(text));
      if (texts.length === 0) return { how: 'hidden', words: somewhere.exec(all[0]!)![0], within: all };
      const places = texts.flatMap((text) =>
        [...text.matchAll(asWords)].map(({ 0: words, index }) => ({
          words,
          negation: negating.exec(text.slice(Math.max(0, index - 40), index))?.[0],
        })),
      );
      if (places.length === 0)
        return { how: 'piece', words: new RegExp(`(?<!\\S)\\S*?${piece}\\S*`, 'iu').exec(texts[0]!)![0], within: all };
      return places.every((place) => place.negation)
        ? { how: 'negated', words: places[0]!.negation + places[0]!.words, within: all }
        : undefined;
    };
    const find = (element?: Element): Mismatch | undefined =>
      element && (known.has(element) ? known : known.set(element, read(element))).get(element);
    return find;
  }

  return {
    mismatches(elements, sought) {
      const finders = sought.map(finderOf);
      // A step may go ahead on a hidden word, so that must not stand for the others.
      return elements.map((element) => {
        const all = finders.map((find) => find(element));
        return (
          all.find((one) => one?.how === 'piece') ?? all.find((one) => one?.how === 'negated') ?? all.find(Boolean)
        );
      });
    },
  };
}
