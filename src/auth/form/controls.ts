import type { ElementHandle, Frame, JSHandle, Page } from 'playwright';
import { loadedFrames } from '../../browser/chromium/frames.js';

/** What a person could tell about a visible field or button. */
export interface Facts {
  kind: 'field' | 'checkbox' | 'button' | 'link';
  type: string;
  /** The label, or a button's text. */
  label: string;
  /** Name, id and the like, split into words. */
  hints: string;
  autocomplete: string;
  maxLength: number;
  filled: boolean;
  required: boolean;
  href: string;
  /** Controls of one form have the same number; those of none have -1. */
  form: number;
  /** The nearest heading before it, and what its form or dialog is called. */
  context: string;
  /** In a footer, an aside or a search landmark. */
  marginal: boolean;
  inCookieBanner: boolean;
}

export interface Control extends Facts {
  frame: Frame;
  element(): Promise<ElementHandle<HTMLElement>>;
}

/** The visible controls of one frame, in reading order. */
export interface Screen {
  url: string;
  /** The title and the headings. */
  headings: string;
  controls: Control[];
}

/** Looks at every frame of a page. A frame that is navigating is left out, to be seen the next time. */
export async function survey(page: Page): Promise<Screen[]> {
  const screens = await Promise.all(loadedFrames(page).map((frame) => surveyFrame(frame).catch(() => undefined)));
  return screens.filter((screen) => screen !== undefined);
}

async function surveyFrame(frame: Frame): Promise<Screen | undefined> {
  if (frame.parentFrame() && !(await (await frame.frameElement()).isVisible())) return undefined;
  const found = await frame.evaluateHandle(collect);
  const { facts, headings } = await found.evaluate(({ facts, headings }) => ({ facts, headings }));
  const controls = facts.map((fact, index) => ({
    ...fact,
    frame,
    element: async () =>
      (await found.evaluateHandle(({ elements }, at) => elements[at], index)) as JSHandle as ElementHandle<HTMLElement>,
  }));
  return { url: frame.url(), headings, controls };
}

/** Runs in the page. It follows the tree as it is rendered, through shadow roots and slots. */
function collect(): { elements: Element[]; facts: Facts[]; headings: string } {
  const BUTTON = 'button, a, summary, [role=button], [role=link], [role=tab], [onclick]';
  const squeeze = (text: string): string => text.replace(/\s+/g, ' ').trim();
  const children = (node: Node): Node[] => {
    const assigned = node instanceof HTMLSlotElement ? node.assignedNodes() : [];
    return assigned.length > 0 ? assigned : [...((node as Element).shadowRoot ?? node).childNodes];
  };
  const textOf = (node: Node | null): string => {
    if (node instanceof Text) return node.data;
    return node instanceof Element && !node.matches('style, script, svg') ? children(node).map(textOf).join(' ') : '';
  };
  const attributes = (element: Element, ...names: string[]): string =>
    names.map((name) => element.getAttribute(name) ?? '').join(' ');
  const words = (text: string): string =>
    squeeze(text.replace(/([a-z])([A-Z])/g, '$1 $2').replace(/[^\p{L}\d]/gu, ' '));
  const shown = (element: Element): boolean => {
    const box = element.getBoundingClientRect();
    const onPage = box.width > 1 && box.height > 1 && box.right + scrollX > 0 && box.bottom + scrollY > 0;
    return onPage && element.checkVisibility({ visibilityProperty: true });
  };
  const isCookieBanner = (element: Element): boolean => {
    const named = /cookie|onetrust|usercentrics|didomi|\bcmp/i.test(attributes(element, 'id', 'class', 'aria-label'));
    const floats = element.matches('dialog, [role$=dialog]') || /fixed|sticky/.test(getComputedStyle(element).position);
    if (!(named || floats) || element.matches('html, body')) return false;
    const hasFields = element.querySelector('input:not([type=checkbox], [type=hidden], [type=button], [type=submit])');
    return !hasFields && /cookie/i.test(textOf(element));
  };
  const kindOf = (element: Element): Facts['kind'] | undefined => {
    if (!(element instanceof HTMLInputElement)) {
      if (!element.matches(BUTTON)) return undefined;
      return element.matches('a:not([role=button]), [role=link], [role=tab]') ? 'link' : 'button';
    }
    if (/^(submit|button|image)$/.test(element.type)) return 'button';
    if (element.disabled) return undefined;
    if (element.type === 'checkbox') return 'checkbox';
    return /^(text|email|password|tel|number|search)$/.test(element.type) ? 'field' : undefined;
  };

  const elements: Element[] = [];
  const facts: Facts[] = [];
  const forms: Element[] = [];
  const headings = [document.title];

  const describe = (element: Element, kind: Facts['kind'], around: Element[]): Facts => {
    const input = element as HTMLInputElement;
    const root = element.getRootNode() as Document | ShadowRoot;
    const form = input.form ?? around.findLast((parent) => parent.matches('form'));
    if (form && !forms.includes(form)) forms.push(form);
    const host = root instanceof ShadowRoot ? attributes(root.host, 'label', 'name', 'id') : '';
    const named = [...(input.labels ?? []), root.getElementById(element.getAttribute('aria-labelledby') ?? '')];
    const isField = kind === 'field' || kind === 'checkbox';
    const own = isField ? named.map(textOf).join(' ') : element.matches('input') ? input.value : textOf(element);
    const described = attributes(element, 'aria-label', 'placeholder', 'title', 'alt');
    const holders = around.filter((parent) => parent.matches('form, dialog, [role=dialog]'));
    const names = holders.map((parent) => attributes(parent, 'id', 'name', 'class', 'aria-label', 'action'));
    return {
      kind,
      type: element.matches('input, button') ? input.type : '',
      label: squeeze(isField ? `${own} ${described}` : squeeze(own) || described).slice(0, 200),
      hints: words(`${attributes(element, 'name', 'id', 'data-testid', 'formcontrolname')} ${host}`),
      autocomplete: element.getAttribute('autocomplete') ?? '',
      maxLength: input.maxLength ?? -1,
      filled: kind === 'checkbox' ? input.checked : Boolean(input.value),
      required: Boolean(input.required),
      href: element instanceof HTMLAnchorElement ? element.href : '',
      form: form ? forms.indexOf(form) : -1,
      context: `${headings.length > 1 ? headings.at(-1) : ''} ${words(names.join(' '))}`,
      marginal: around.some((parent) => parent.matches('footer, aside, search, [role=search], [role=contentinfo]')),
      inCookieBanner: !isField && around.some(isCookieBanner),
    };
  };

  const walk = (element: Element, around: Element[]): void => {
    if (element.matches('h1, h2, h3, h4, legend, [role=heading]') && shown(element))
      headings.push(squeeze(textOf(element)).slice(0, 200));
    const kind = kindOf(element);
    if (kind && facts.length < 1000 && shown(element)) {
      elements.push(element);
      facts.push(describe(element, kind, around));
    }
    for (const child of children(element)) if (child instanceof Element) walk(child, [...around, element]);
  };
  walk(document.documentElement, []);
  return { elements, facts, headings: headings.join('\n') };
}
