import type { Clipping } from './clipping.js';
import type { Sight } from './sight.js';

/** Whether the words that an element holds itself are drawn so that they can be read. */
export interface Ink {
  isInkless(element: Element): boolean;
  /** They are blurred, or have the colour of what is behind them. */
  isIllegible(element: Element): boolean;
}

export function ink({ lineage }: Sight, { briefly, styleOf, parentOf, isInTopLayer }: Clipping): Ink {
  const NO_COLOUR = 'rgba(0, 0, 0, 0)';
  /** Of 255, in each channel. */
  const UNSEEN_DIFFERENCE = 8;

  function isInkless(element: Element): boolean {
    const style = styleOf(element);
    if (!/^rgba\(.*, 0\)$/.test(style.color) || element instanceof SVGElement) return false;
    const isFilled = lineage(element).some((one) => styleOf(one).backgroundClip === 'text');
    return !isFilled && style.webkitTextFillColor === style.color && parseFloat(style.webkitTextStrokeWidth) === 0;
  }

  const blurOf = briefly((element: Element): number => {
    const parent = isInTopLayer(element) ? undefined : parentOf(element);
    return Number(/blur\(([\d.]+)px/.exec(styleOf(element).filter)?.[1] ?? 0) + (parent ? blurOf(parent) : 0);
  });
  /** A blur of a fifth of the letters' size runs them together. */
  const isBlurred = (element: Element): boolean =>
    blurOf(element) > 0 && blurOf(element) * 5 >= parseFloat(styleOf(element).fontSize);

  /** The nearest element with a background, or the root. */
  const groundOf = briefly((element: Element): Element => {
    const { backgroundColor, backgroundImage } = styleOf(element);
    const parent = parentOf(element);
    return parent && backgroundColor === NO_COLOUR && backgroundImage === 'none' ? groundOf(parent) : element;
  });

  function isSameColour(ink: string, ground: string): boolean {
    // A colour of another space is opaque if it states no alpha.
    if (ink === ground) return !/^rgba|\//.test(ground);
    const [these, those] = [ink, ground].map((colour) => /^rgb\((\d+), (\d+), (\d+)\)$/.exec(colour));
    return [1, 2, 3].every((at) => Math.abs(Number(these?.[at]) - Number(those?.[at])) <= UNSEEN_DIFFERENCE);
  }

  /** Whether it draws anything but a plain background and words, or changes their colours. */
  const hasEffects = briefly((element: Element): boolean => {
    const { backgroundImage, filter, backdropFilter, boxShadow, mixBlendMode } = styleOf(element);
    return (
      element.matches('img,svg,canvas,video,iframe,object,embed,progress,meter') ||
      [backgroundImage, filter, backdropFilter].some((effect) => effect !== 'none') ||
      boxShadow.includes('inset') ||
      mixBlendMode !== 'normal' ||
      ['::before', '::after'].some((side) => getComputedStyle(element, side).content !== 'none')
    );
  });

  const partsOf = briefly((root: Element | ShadowRoot): [Element, DOMRect][] =>
    [...root.querySelectorAll('*')].flatMap((one) => [
      [one, one.getBoundingClientRect()] as [Element, DOMRect],
      ...(one.shadowRoot ? partsOf(one.shadowRoot) : []),
    ]),
  );

  /** A heading over a picture is white on white too, by the elements around it. So whatever else is there rules this out. */
  const blendsIn = briefly((element: Element): boolean => {
    const [style, ground] = [styleOf(element), groundOf(element)];
    const { backgroundColor, colorScheme } = styleOf(ground);
    const isBarePage = backgroundColor === NO_COLOUR && window === top && !colorScheme.includes('dark');
    if (!isSameColour(style.webkitTextFillColor, isBarePage ? 'rgb(255, 255, 255)' : backgroundColor)) return false;
    if (style.textShadow !== 'none' || parseFloat(style.webkitTextStrokeWidth) > 0) return false;
    if (element.closest('svg,input,select') || document.querySelector('meta[name=color-scheme][content*=dark]'))
      return false;
    const around = lineage(element);
    const [box, behind] = [element.getBoundingClientRect(), ground.getBoundingClientRect()];
    const fillsPage = ground === document.documentElement || ground === document.body;
    const isWithin =
      box.left >= behind.left && box.right <= behind.right && box.top >= behind.top && box.bottom <= behind.bottom;
    if (!(fillsPage || isWithin) || around.slice(0, around.indexOf(ground) + 1).some(hasEffects)) return false;
    const mayBeBehind = ([other, { left, right, top, bottom }]: [Element, DOMRect]): boolean =>
      left < box.right &&
      right > box.left &&
      top < box.bottom &&
      bottom > box.top &&
      !around.includes(other) &&
      (styleOf(other).backgroundColor !== NO_COLOUR || hasEffects(other)) &&
      // An icon beside the words.
      !(other instanceof SVGElement && element.contains(other) && styleOf(other).position === 'static');
    return !partsOf(document.documentElement).some(mayBeBehind);
  });

  return { isInkless, isIllegible: (element) => isBlurred(element) || blendsIn(element) };
}
