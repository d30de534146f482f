import { printable } from '../words.js';

export type Child = Node | string | false | undefined | Child[];
type Attributes = Record<string, string | boolean | undefined | ((event: Event) => void)>;

/** Builds an element. A string only ever becomes a text node, so no text can turn into markup. */
export function h<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Attributes | string = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(typeof attributes === 'string' ? { class: attributes } : attributes)) {
    if (typeof value === 'function') element.addEventListener(name.replace(/^on/, ''), value);
    else if (value) element.setAttribute(name, value === true ? '' : value);
  }
  fill(element, children);
  return element;
}

export function fill(element: Element, ...children: Child[]): void {
  const fragment = document.createDocumentFragment();
  const add = (child: Child): void => {
    if (Array.isArray(child)) child.forEach(add);
    else if (child) fragment.append(typeof child === 'string' ? printable(child) : child);
  };
  add(children);
  element.replaceChildren(fragment);
}

/** Replaces the content, and gives each element with a `data-key` the focus and the open state that it had. */
export function refill(element: Element, ...children: Child[]): void {
  const keyed = (): HTMLElement[] => [...element.querySelectorAll<HTMLElement>('[data-key]')];
  const before = new Map(keyed().map((old) => [old.dataset.key, old]));
  const focused = document.activeElement;
  fill(element, children);
  for (const next of keyed()) {
    const old = before.get(next.dataset.key);
    if (old instanceof HTMLDetailsElement) next.toggleAttribute('open', old.open);
    if (old === focused) next.focus({ preventScroll: true });
  }
}

export function localTime(iso: string): string {
  return new Date(iso).toLocaleString(undefined, { dateStyle: 'medium', timeStyle: 'short' });
}
