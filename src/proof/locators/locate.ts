import type { Frame, FrameLocator, Locator, Page } from 'playwright';
import { escapeRegExp } from '../../escape-regexp.js';
import type { Part, Target } from './target.js';

/** A target as code, which is how an exported spec gives it. */
export type Finder = (page: Page) => Locator;

/** A step or check whose targets may be code. */
export type Playable<T> = {
  [Key in keyof T]: Key extends 'target' | 'to' | 'other' ? T[Key] | Finder : T[Key];
};

export const SORT_MARKS = '▲▼△▽▴▾↑↓⇅↕';

/** The text that each pattern of `partly` stands for. */
export const wordsOfPattern = new WeakMap<RegExp, string>();

/** Playwright's partial match would find "3 items" in "13 items". */
export function partly(text: string): string | RegExp {
  if (!/^\d|\d$/.test(text)) return text;
  const before = /^\d/.test(text) ? '(?<!\\d[.,]?)' : '';
  const after = /\d$/.test(text) ? '(?![.,]?\\d)' : '';
  const pattern = new RegExp(before + escapeRegExp(text).replace(/\s+/g, '\\s+') + after, 'i');
  wordsOfPattern.set(pattern, text);
  return pattern;
}

/** The selector for the cell of a row that lies under a header, wherever that column has moved. */
export function underHeader(header: string): string {
  const literal = `concat("", "${header.replaceAll('"', `", '"', "`)}")`;
  const cell = `ancestor::table[1]//th[normalize-space(translate(., "${SORT_MARKS}", ""))=${literal}]`;
  return `xpath=./*[${cell}][count((${cell})[1]/preceding-sibling::*)+1=position()]`;
}

function within(page: Page | Frame, scope: Page | Frame | Locator | FrameLocator, part: Part): Locator {
  const exact = !part.partial;
  const words = (text: string): string | RegExp => (exact ? text : partly(text));
  const find = (): Locator => {
    const role = part.role as Parameters<Page['getByRole']>[0] | undefined;
    if (role) return scope.getByRole(role, part.name === undefined ? {} : { name: words(part.name), exact });
    if (part.label !== undefined) return scope.getByLabel(words(part.label), { exact });
    if (part.placeholder !== undefined) return scope.getByPlaceholder(words(part.placeholder), { exact });
    if (part.text !== undefined) return scope.getByText(words(part.text), { exact });
    if (part.testId !== undefined) return scope.getByTestId(part.testId);
    if (part.column !== undefined) return scope.locator(underHeader(part.column));
    return scope.locator(part.css ?? part.selector ?? '');
  };
  const { containing, nth } = part;
  const found =
    containing === undefined ? find() : find().filter({ has: page.getByText(words(containing), { exact }) });
  return nth === undefined ? found : found.nth(nth);
}

/** A page, or a locator, on which a role also finds what is hidden from screen readers, as all behind a modal often is. */
export function despiteAriaHidden<Scope extends object>(scope: Scope): Scope {
  return new Proxy(scope, {
    get(own, key) {
      const method: unknown = Reflect.get(own, key);
      if (typeof method !== 'function') return method;
      return (...given: unknown[]) => {
        if (key === 'getByRole') given[1] = { ...(given[1] as object), includeHidden: true };
        const result = method.apply(own, given) as object;
        return result instanceof Promise ? result : despiteAriaHidden(result);
      };
    },
  });
}

export function locatorOf(page: Page, target: Target | Finder): Locator {
  return typeof target === 'function' ? target(page) : locatorIn(page, target);
}

export function locatorIn(page: Page | Frame, target: Target): Locator {
  let scope: Page | Frame | Locator | FrameLocator = page;
  for (const part of target) {
    const found = within(page, scope, part);
    scope = part.frame ? found.contentFrame() : found;
  }
  return scope as Locator;
}
