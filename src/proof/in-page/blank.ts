import type { Sight } from './sight.js';

export interface Blank {
  /** Whether an element only takes up room, as the place for a message or a chart does until that comes. */
  isBlank(element: Element): boolean;
  /** Whether an element has no words and is animated without end. */
  pulses(element: Element): boolean;
}

export function blank({ textOf }: Sight): Blank {
  const MOST_PARTS = 30;
  const DRAWN = 'img,canvas,video,audio,iframe,object,embed,input,select,textarea,progress,meter,hr,li,summary,svg *';

  function paints(element: Element): boolean {
    // What a custom element holds may be closed to the page.
    if (element.matches(DRAWN) || element.shadowRoot || element.localName.includes('-')) return true;
    const style = getComputedStyle(element);
    const effects = [style.backgroundImage, style.boxShadow, style.backdropFilter, style.outlineStyle];
    return (
      style.backgroundColor !== 'rgba(0, 0, 0, 0)' ||
      effects.some((effect) => effect !== 'none') ||
      /[1-9]/.test(style.borderWidth) ||
      ['::before', '::after'].some((side) => getComputedStyle(element, side).content !== 'none')
    );
  }

  function isBlank(element: Element): boolean {
    const parts = element.querySelectorAll('*');
    if (parts.length > MOST_PARTS || element.closest('svg *,option') || /\S/.test(textOf(element))) return false;
    // An icon's font draws characters that are no text.
    return !/\p{Co}/u.test(element.textContent) && ![element, ...parts].some(paints);
  }

  const pulses = (element: Element): boolean =>
    element.textContent.trim() === '' &&
    element.getAnimations({ subtree: true }).some(({ effect }) => effect?.getComputedTiming().endTime === Infinity);

  return { isBlank, pulses };
}
