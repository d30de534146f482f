import type { Sight } from './sight.js';

export interface Prices {
  /** An element's text without a struck-out number beside another, and with raised cents as a fraction. Undefined: it has neither. */
  amountIn(element: Element): string | undefined;
}

export function prices({ lineage, textOf }: Sight): Prices {
  const MOST_PARTS = 30;

  function amountIn(element: Element): string | undefined {
    const parts = [...element.querySelectorAll('*')];
    if (parts.length > MOST_PARTS || !/\d/.test(element.textContent)) return undefined;
    const struck = parts.filter((one) => getComputedStyle(one).textDecorationLine.includes('line-through'));
    const raised = parts.filter(
      (one) => /^\d\d$/.test(one.textContent) && getComputedStyle(one).verticalAlign === 'super',
    );
    if (struck.length + raised.length === 0) return undefined;
    const whole = textOf(element);
    const mark = /\d\.\d{3}(?!\d)|\d\.\d{5}(?!\d)/.test(whole) ? ',' : '.';
    const rest = textOf(element, false, (text, holder) => {
      if (lineage(holder).some((one) => struck.includes(one))) return '';
      return raised.includes(holder) && /\p{Sc}/u.test(whole) ? `\0${text}` : text;
    });
    const amount = rest
      .replace(/(?<=\d)[.,]?\u2063*\0/g, (gap) => (/^[.,]/.test(gap) ? gap[0]! : mark))
      .replaceAll('\0', '');
    return /\d/.test(amount) ? amount : undefined;
  }

  return { amountIn };
}
