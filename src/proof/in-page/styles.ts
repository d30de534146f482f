import type { Sight } from './sight.js';

export interface Styles {
  /** A style as a user sees it on an element, which is not always the element's own. */
  shownStyle: (element: Element, property: string) => string;
  /** A CSS value with each colour in it as `rgba(r, g, b, a)`. */
  withPlainColours(value: string): string;
}

export function styles({ lineage, textOf }: Sight): Styles {
  const NO_COLOUR = 'rgba(0, 0, 0, 0)';
  const valueOf = (element: Element, property: string): string => getComputedStyle(element).getPropertyValue(property);

  /** A snapshot shows a cell or a link, and not the badge in it. The colours and type that one sees are the badge's. */
  function ofWords(element: Element, property: string, mayBeSeveral: boolean): string | undefined {
    if (element.matches('select')) return undefined;
    const parts = [...element.childNodes].filter((node) =>
      node instanceof Element ? textOf(node).trim() : node instanceof Text && node.data.trim(),
    );
    if (!parts.every((part) => part instanceof Element) || parts.length > (mayBeSeveral ? 20 : 1)) return undefined;
    const [value, ...others] = parts.map((part) => shownStyle(part, property));
    return others.every((other) => other === value) ? value : undefined;
  }

  /** A line through or under the words is drawn by whichever element around them has it. */
  function lineOf(element: Element, property: string): string | undefined {
    for (const one of lineage(element)) {
      const { textDecorationLine, display, position, float } = getComputedStyle(one);
      if (textDecorationLine !== 'none') return valueOf(one, property);
      if (display.startsWith('inline-') || /absolute|fixed/.test(position) || float !== 'none') break;
    }
    return undefined;
  }

  function shownStyle(element: Element, property: string): string {
    const own = valueOf(element, property);
    const edge = /^(border(?:-(?:top|right|bottom|left))?|outline)-color$/.exec(property)?.[1];
    if (edge) {
      const isDrawn = /[1-9]/.test(valueOf(element, `${edge}-width`)) && valueOf(element, `${edge}-style`) !== 'none';
      return isDrawn ? own : NO_COLOUR;
    }
    if (property === 'opacity' && own === '1')
      return String(lineage(element).reduce((all, one) => all * Number(valueOf(one, property)), 1));
    if (/^text-decoration(-line)?$/.test(property))
      return lineOf(element, property) ?? ofWords(element, property, false) ?? own;
    if (property === 'background-color') return own === NO_COLOUR ? (ofWords(element, property, false) ?? own) : own;
    const isOfType = /^(color|font(-.+)?|text-transform|letter-spacing)$/.test(property);
    return (isOfType ? ofWords(element, property, true) : undefined) ?? own;
  }

  function withPlainColours(value: string): string {
    const canvas = new OffscreenCanvas(1, 1).getContext('2d', { willReadFrequently: true })!;
    const pixel = (colour: string): Uint8ClampedArray => {
      canvas.clearRect(0, 0, 1, 1);
      canvas.fillStyle = colour;
      canvas.fillRect(0, 0, 1, 1);
      return canvas.getImageData(0, 0, 1, 1).data;
    };
    return value.replace(/#[0-9a-f]+\b|(?<![\w-])[a-z-]+(\([^()]*\))?/gi, (word) => {
      if (/^(inherit|initial|unset|revert|currentcolor)$/i.test(word) || !CSS.supports('color', word)) return word;
      const alpha = pixel(word)[3]! / 255;
      // Read without its alpha, which would round the other channels.
      const solid = alpha === 0 ? [0, 0, 0] : [...pixel(`rgb(from ${word} r g b / 1)`)].slice(0, 3);
      return `rgba(${solid.join(', ')}, ${Number(alpha.toFixed(2))})`;
    });
  }

  return { shownStyle, withPlainColours };
}
