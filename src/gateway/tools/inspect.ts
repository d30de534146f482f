import * as z from 'zod';
import { refIn, withinRef } from '../../proof/locators/selector.js';
import { defineTool, type Tool } from '../tool.js';

const MAX_ELEMENTS = 8;
const MAX_HTML = 700;
/** For all of the elements together. */
const ROOM_FOR_HTML = 1600;

/** Runs in the page. */
function measure(found: Element | Element[], { styles, most }: { styles: string[]; most: number }) {
  const elements = Array.isArray(found) ? found : [found];
  const name = (element: Element): string =>
    element.localName +
    (element.id
      ? `#${element.id}`
      : [...element.classList]
          .slice(0, 2)
          .map((token) => `.${token}`)
          .join(''));
  const measured = elements.slice(0, most).map((element) => {
    const { x, y, width, height } = element.getBoundingClientRect();
    const computed = getComputedStyle(element);
    // An inert document, so that the copy loads nothing and runs nothing.
    const copy = document.implementation.createHTMLDocument().importNode(element, true);
    for (const inner of copy.querySelectorAll('script, style, meta, svg > *')) inner.remove();
    for (const drawing of [copy, ...copy.querySelectorAll('svg')].filter((one) => one.matches('svg')))
      for (const name of drawing.getAttributeNames())
        if (/^(xmlns|width|height|viewBox|fill|stroke)/.test(name)) drawing.removeAttribute(name);
    const concealed = 'input[type=password], input[type=hidden]';
    for (const field of [copy, ...copy.querySelectorAll(concealed)])
      if (field.matches(concealed)) field.removeAttribute('value');
    // A long list of utility classes would crowd out the rest.
    for (const inner of [copy, ...copy.querySelectorAll('[class]')])
      if (inner.classList.length > 5) inner.setAttribute('class', `${[...inner.classList].slice(0, 4).join(' ')} …`);
    const parents: string[] = [];
    for (let parent = element.parentElement; parent && parents.length < 3; parent = parent.parentElement)
      parents.unshift(name(parent));
    return {
      box: Object.entries({ x, y, width, height })
        .map(([side, pixels]) => `${side}=${Number(pixels.toFixed(1))}`)
        .join(' '),
      visible: element.checkVisibility({ visibilityProperty: true, opacityProperty: true }),
      styles: styles.map((property) => `${property}: ${computed.getPropertyValue(property)}`),
      inside: parents.join(' > '),
      html: copy.matches('script, style, meta') ? `<${copy.localName}>` : copy.outerHTML.replace(/\s+/g, ' '),
    };
  });
  return { count: elements.length, measured };
}

export const inspectTool: Tool = defineTool({
  name: 'qa_inspect',
  description: 'Measure matching elements: box, the named computed styles, HTML. Not evidence.',
  input: z.object({ target: z.string(), styles: z.array(z.string()).max(30).optional() }),
  async handle({ session, redactor, guarded }, { target, styles = [] }) {
    await guarded.learnSecrets();
    const [locator, wanted] = [session.locate(target), { styles, most: MAX_ELEMENTS }];
    // `evaluateAll` cannot resolve a ref.
    const handles = withinRef(target) ? await locator.elementHandles() : [];
    const within = await handles[0]?.evaluateHandle((_first, all) => all as Element[], handles);
    const { count, measured } = await (refIn(target)
      ? locator.evaluate(measure, wanted)
      : (within?.evaluate(measure, wanted) ?? locator.evaluateAll(measure, wanted)));
    const room = Math.min(MAX_HTML, ROOM_FOR_HTML / measured.length);
    const blocks = measured.map((element, at) => {
      const html = redactor.redact(element.html);
      return [
        `- ${element.box}${element.visible ? '' : ' (not visible)'}${element.inside === measured[at - 1]?.inside ? '' : `, in ${element.inside}`}`,
        ...element.styles,
        html.length > room ? `${html.slice(0, room)}…` : html,
      ].join('\n  ');
    });
    return {
      text: [`${count} matching${count > MAX_ELEMENTS ? `, the first ${MAX_ELEMENTS}` : ''}:`, ...blocks].join('\n'),
    };
  },
});
