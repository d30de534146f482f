import type { Fields } from './fields.js';
import type { Sight } from './sight.js';
import type { View } from './view.js';

export interface States {
  /** Only those that can apply to the element. */
  statesOf: (element: Element) => Record<string, boolean>;
}

export function states(page: Sight & View & Fields): States {
  const { textOf, lineage, hindranceOf, controlOf, valuesOf } = page;

  /** Inline words are cut off by the block that they stand in. */
  function isTruncated(element: Element): boolean {
    const box = lineage(element).find((one) => getComputedStyle(one).display !== 'inline') ?? element;
    if (getComputedStyle(box).overflow === 'visible') return false;
    if (box === element) return box.scrollWidth > box.clientWidth + 1 || box.scrollHeight > box.clientHeight + 1;
    const [inner, outer] = [element.getBoundingClientRect(), box.getBoundingClientRect()];
    const isCut =
      inner.left < outer.left - 1 || inner.right > outer.right + 1 || inner.top + inner.height * 0.8 > outer.bottom;
    return isCut && /hidden|clip/.test(getComputedStyle(box).overflow);
  }

  function scrollsSideways(element: Element): boolean {
    const isPage = element.matches('html,body');
    const boxes = isPage ? [document.documentElement, document.body] : [element];
    const overflow = boxes.map((one) => getComputedStyle(one).overflowX).find((one) => one !== 'visible');
    const isWider = (one: Element): boolean => one.scrollWidth > one.clientWidth + 1;
    if (/hidden|clip/.test(overflow ?? '')) return false;
    if (isPage) return isWider(document.scrollingElement!) || (overflow !== undefined && isWider(document.body));
    return overflow !== undefined && isWider(element);
  }

  /** The words in a button stand for it, and so does a box around one control alone. */
  function controlAt(element: Element): Element {
    const CONTROL = 'button,input,select,textarea,a[href],[role=button],[role=tab],[role=option],[role^=menuitem]';
    const field = controlOf(element);
    const hasOwnState = field
      .getAttributeNames()
      .some((name) => /^(role|tabindex|contenteditable|aria-(?!hidden).*)$/.test(name));
    if (hasOwnState || field.matches(`${CONTROL},tr,li,details,summary,img`)) return field;
    const [only, ...others] = [...field.querySelectorAll(CONTROL)].filter(page.isVisible);
    return field.closest(CONTROL) ?? (only && others.length === 0 ? only : field);
  }

  function statesOf(element: Element): Record<string, boolean> {
    const field = controlAt(element);
    const aria = (name: string): boolean => field.getAttribute(`aria-${name}`) === 'true';
    const disabled =
      field.matches(':disabled') ||
      lineage(field).some((at) => at.matches('button:disabled,[aria-disabled=true],[inert]'));
    const valueOf = (one: Element): string | undefined => valuesOf(one)?.at(-1);
    const readonly = field.hasAttribute('readonly') || aria('readonly');
    const all: Record<string, boolean> = {
      enabled: !disabled,
      disabled,
      readonly,
      editable: !disabled && !readonly && field.matches(':read-write,select,[type=checkbox],[type=radio]'),
      focused: (field.getRootNode() as Document).activeElement === field,
      required: field.matches(':required') || aria('required'),
      invalid: field.matches(':user-invalid') || aria('invalid'),
      selected: field.matches('option:checked,[aria-current]:not([aria-current=false])') || aria('selected'),
      pressed: aria('pressed'),
      empty: (valueOf(controlOf(element)) ?? textOf(element) + (valueOf(field) ?? '')) === '',
      inViewport: !hindranceOf(element, false),
      scrollsSideways: scrollsSideways(element),
      truncated: isTruncated(element),
    };
    if (field.matches('[type=checkbox],[type=radio],[aria-checked]')) {
      all.checked = field.matches('input') ? field.matches(':checked') : aria('checked');
      all.unchecked = !all.checked && !field.matches('[type=checkbox]:indeterminate,[aria-checked=mixed]');
    }
    const details = field.matches('summary') ? field.parentElement! : field;
    if (details.matches('details,[aria-expanded]')) {
      all.expanded = details.hasAttribute('open') || aria('expanded');
      all.collapsed = !all.expanded;
    }
    if (field instanceof HTMLImageElement) all.loaded = field.complete && field.naturalWidth > 0;
    return all;
  }

  return { statesOf };
}
