import type { Part, Target } from '../locators/target.js';
import type { Names } from './name.js';

export interface Brief {
  /**
   * `action` and `identity`: the element is known by its words. `content`: its words are what is being checked, and
   * must stay out. `property`: something else about it is, which may change along with its words.
   */
  purpose: 'action' | 'identity' | 'content' | 'property';
  /** Texts that no locator may contain. */
  avoid: string[];
  /** Texts that mark a row as the test's own, such as the unique suffix. */
  prefer: string[];
}

export interface Proposer {
  /** Locators that may find the element again, most durable first. The caller tries them. */
  propose(element: Element, brief: Brief): Target[];
  /** Whether a locator spells out what the brief must avoid, or the element's own content. */
  betrays(target: Target, element: Element | undefined, brief: Brief): boolean;
}

export function proposer({ handlesOf, sortsOf }: Names): Proposer {
  const VOLATILE = /\d:\d\d|\bago\b|\b(just now|today|yesterday)\b|\d{4}-\d\d-\d\d|\d[./]\d+[./]\d/i;
  /** Classes that say how a thing looks, and not what it is. */
  const UTILITY =
    /\.((border|rounded|shadow|text|bg|font|items|justify|overflow|[wh]|col|d)(-|$)|(relative|absolute|fixed|sticky|row|truncate)$)/;
  /** A time, an amount or a share, with its unit at most. A whole number may well be a name: a page, or an order. */
  const FIGURE =
    /^\P{N}{0,4}(\d+([.,:\s]\d+)*[.,:]\d\d?|\d+ ?%|(?<=\p{Sc} ?)[\d.,]+|[\d.,]+ ?\p{Sc})(?![.,:]?\d)\P{N}{0,9}$/u;
  const COUNTER = /^(\P{N}*\p{L}\P{N}*?) ?\(\d+\)$/u;
  const tidy = (text: string | null): string => (text ?? '').replace(/\s+/g, ' ').trim();
  const words = (text: string): string => ` ${(text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? []).join(' ')} `;
  const parentOf = (element: Element): Element | undefined =>
    element.parentElement ?? (element.parentNode as ShadowRoot | null)?.host;
  const isRow = (element: Element): boolean => element.matches('tr,[role=row]');
  const isOurs = (one: Element, { prefer }: Brief): boolean => prefer.some((value) => one.textContent.includes(value));
  const isClass = ({ css = '' }: Part): boolean => css.includes('.') && !UTILITY.test(css);
  const isHeader = (row: Element): boolean => row.matches('thead *,:has([role=columnheader])');
  const isCounted = (target: Target): boolean => target.some(({ css }) => css?.includes(':nth-of-type'));

  function leavesOf(item: Element): Element[] {
    const speaks = (element: Element): boolean =>
      [...element.childNodes].some((n) => n instanceof Text && n.data.trim());
    return [...item.querySelectorAll('*')].filter((one) => speaks(one) && !one.matches('option,script,style,textarea'));
  }

  function betrays(target: Target, element: Element | undefined, { purpose, avoid }: Brief): boolean {
    const own =
      purpose === 'content' && element
        ? [tidy(element.textContent), String((element as HTMLInputElement).value || '')]
        : [];
    const banned = [...avoid, ...own].map(words).filter((text) => text.trim());
    return target.some(({ name, label, placeholder, text, testId, css, selector, containing }, at) => {
      const code = (css ?? selector)?.replace(/:nth-[\w-]+\(\d+\)|:scope|^xpath=(ancestor|following).*/g, '');
      const ownWords = purpose === 'content' && at === target.length - 1 && text !== undefined;
      const said = [name, label, placeholder, text, testId, code, containing].map((one) => words(one ?? ''));
      return ownWords || said.some((one) => banned.some((ban) => one.includes(ban)));
    });
  }

  /** Ways to tell a row, list item or card from its like by what it says. */
  function anchorsOf(item: Element, element: Element, brief: Brief): Target[] {
    const sort = isRow(item)
      ? { css: item.localName === 'tr' ? 'tr' : '[role=row]' }
      : sortsOf(item).find((part) => part.css)!;
    const others = [...(parentOf(item)?.children ?? [])].filter((one) => one !== item);
    const leaves = leavesOf(item);
    const mayUseOwn = brief.purpose !== 'content' || (item === element && leaves.length > 1);
    const ranked = leaves
      .slice(0, 30)
      .filter((leaf) => (item === element ? mayUseOwn : !element.contains(leaf) && !leaf.contains(element)))
      .filter((leaf) => !leaf.closest('button,[role=button]') && leaf.checkVisibility())
      // A card's figures are its values. Only in a table may a number be what a row is known by.
      .filter(
        (leaf) =>
          isRow(item) ||
          /^\P{N}*\p{L}\P{N}*$/u.test(leaf.textContent) ||
          leaf.closest('a,h1,h2,h3,h4,h5,h6') !== null ||
          (item.matches('li') && /\p{L}/u.test(leaf.textContent)) ||
          isOurs(leaf, brief),
      )
      .map((leaf, at) => {
        const text = tidy(leaf.textContent);
        const ours = brief.prefer.some((value) => text.includes(value));
        const titular = item.contains(leaf.closest('th,a,h1,h2,h3,h4,h5,h6,dt,legend,label'));
        const score =
          (ours ? 100 : 0) +
          (titular ? 5 : 0) +
          (/\p{L}/u.test(text) ? 3 : 0) -
          (VOLATILE.test(text) ? 50 : 0) -
          at * 2;
        return { text, score };
      })
      .filter(
        ({ text }) =>
          text.length <= 80 && /[\p{L}\p{N}]/u.test(text) && !betrays([{ containing: text }], element, brief),
      )
      .sort((a, b) => b.score - a.score)
      .map(({ text }) => text);
    const isShared = (text: string): boolean =>
      others.some(
        (one) => tidy(one.textContent).includes(text) && leavesOf(one).some((leaf) => tidy(leaf.textContent) === text),
      );
    const alone = ranked.slice(0, 6).filter((text) => !isShared(text));
    if (alone.length > 0) return alone.slice(0, 2).map((containing) => [{ ...sort, containing }]);
    return ranked.slice(1, 3).map((second) => [
      { ...sort, containing: ranked[0] },
      { css: ':scope', containing: second },
    ]);
  }

  function pathTo(element: Element, from?: Element): Part[] {
    const steps: string[] = [];
    for (let at: Element | undefined = element; at && at !== from; at = parentOf(at)) {
      const like = [...at.parentNode!.children].filter((one) => one.localName === at!.localName);
      steps.unshift(CSS.escape(at.localName) + (like.length > 1 ? `:nth-of-type(${like.indexOf(at) + 1})` : ''));
    }
    return steps.length === 0 ? [] : [{ css: (from ? [':scope', ...steps] : steps).join(' > ') }];
  }

  /** A control with no name of its own is known by the words next to it, however the boxes around both are nested. */
  function besideCaption(element: Element, around: Element[], sort: Part): Target[] {
    const tag = element.localName;
    if (!element.matches('input,select,textarea,button')) return [];
    const like = (outer: Element): Element[] => [...outer.querySelectorAll(`${tag}:not([type=hidden])`)];
    const group = around.slice(0, 5).filter((outer) => like(outer).length === 1);
    const isCaption = (leaf: Element): boolean => {
      const text = tidy(leaf.textContent);
      const isSteady = text.length <= 60 && /\p{L}/u.test(text) && !VOLATILE.test(text);
      return isSteady && !element.contains(leaf) && !leaf.closest('button,[role=alert]') && leaf.checkVisibility();
    };
    const caption = group.map((outer) => leavesOf(outer).find(isCaption)).find(Boolean);
    if (caption)
      return [[{ text: tidy(caption.textContent) }, { selector: `xpath=ancestor-or-self::*[.//${tag}][1]` }, sort]];
    // Captions and fields may also take turns in one box.
    const before = (group.at(-1) ?? element).previousElementSibling;
    const leaf = before && like(before).length === 0 ? [...leavesOf(before), before].find(isCaption) : undefined;
    return leaf ? [[{ text: tidy(leaf.textContent) }, { selector: `xpath=following::${tag}[1]` }]] : [];
  }

  function columnOf(cell: Element): string | undefined {
    const headers = cell.closest('table')?.querySelector('tr:has(> th + th)')?.children;
    const header = headers?.[[...cell.parentElement!.children].indexOf(cell)]?.textContent ?? '';
    return tidy(header.replace(/[▲▼△▽▴▾↑↓⇅↕]/g, '')) || undefined;
  }

  function propose(element: Element, brief: Brief): Target[] {
    const { purpose } = brief;
    const around: Element[] = [];
    for (let at = parentOf(element); at && at !== document.body && at !== document.documentElement; at = parentOf(at))
      around.push(at);
    const isControl = element.matches(
      'a,button,input,summary,label,th,h1,h2,h3,h4,h5,h6,[role]:not([role=status],[role=alert])',
    );
    const byText = purpose === 'action' || purpose === 'identity' || (purpose === 'property' && isControl);
    const own = handlesOf(element, byText);
    // Where a link's words are data, its place says more, so long as it has no like there to be mistaken for.
    const isLink = purpose === 'action' && element.matches('a[href],[role=link],[role=tab]');
    const isFigure = ({ name, text }: Part): boolean => isLink && FIGURE.test(name ?? text ?? '');
    const uncounted = own.flatMap((part): Part[] => {
      const name = isLink ? COUNTER.exec(part.name ?? '')?.[1] : undefined;
      return name ? [{ ...part, name, partial: true }] : [];
    });
    const handles = [...uncounted, ...own.filter((part) => !isFigure(part))];
    const figures = own.filter(isFigure);
    const sorts = sortsOf(element);
    const alone = (parts: Part[]): Target[] => parts.map((part) => [part]);
    const join = (outer: Target[], inner: Target[]): Target[] => outer.flatMap((a) => inner.map((b) => [...a, ...b]));
    const root = element.getRootNode() as Document;
    const isAlone = (part: Part): boolean => isClass(part) && root.querySelectorAll(part.css!).length === 1;
    // A landmark's label often repeats the page's title, which is content.
    const scopeOf = (outer: Element): Part | undefined =>
      [
        ...(outer.matches('main,[role=main]') ? [{ role: 'main' }] : handlesOf(outer, false)),
        ...sortsOf(outer).filter(isAlone),
      ].find((part) => !betrays([part], element, brief));
    const scopes = around
      .flatMap((outer) => [scopeOf(outer) ?? []].flat().map((part) => ({ outer, part })))
      .slice(0, 4);
    const scoped = (inner: Target[]): Target[] => join(alone(scopes.map(({ part }) => part)), inner);

    const isItem = (one: Element): boolean =>
      one.matches('li,article,section,fieldset,[role=listitem]') ||
      (one.className !== '' &&
        [one.previousElementSibling, one.nextElementSibling].some((next) => next?.className === one.className));
    const row = [element, ...around].find((one) => isRow(one) && !isHeader(one));
    // Anything else is an item only if it is nearer than the first thing around the element that has a name of its own.
    const isNear = (one: Element): boolean => one.matches('li') || !scopes[0] || scopes[0].outer.contains(one);
    const item =
      row ??
      [element, ...around].find((one) => isItem(one) && isNear(one) && anchorsOf(one, element, brief).length > 0);
    let anchored: Target[] = [];
    if (item) {
      const cell = [element, ...around].find((one) => row && one.parentElement === row);
      const column = cell && columnOf(cell);
      const inColumn = column ? [[{ column }, ...pathTo(element, cell)]] : [];
      // In the test's own row, a number such as "#57" is one that the server made up.
      const isMadeUp = ({ name, text }: Part): boolean => /\d/.test(name ?? text ?? '');
      const steady = purpose === 'action' && isOurs(item, brief) ? handles.filter((part) => !isMadeUp(part)) : handles;
      const named = byText ? [...alone(steady), ...inColumn] : [...inColumn, ...alone(steady)];
      const inner = item === element ? [[]] : [...named, ...alone(sorts), ...alone(figures), pathTo(element, item)];
      const direct = join(anchorsOf(item, element, brief), inner);
      const outside = scopes.find(({ outer }) => outer !== item && outer.contains(item));
      anchored = [...direct, ...(outside ? join([[outside.part]], direct) : [])];
    }
    // "Delete" means this row's, even while it is the only row. A link that names its row needs nothing else.
    const namesRow = element.matches('a') && !!row?.firstElementChild?.contains(element) && !isOurs(row, brief);
    const namesItself = byText && (isOurs(element, brief) || namesRow);
    const itemFirst =
      item !== undefined && !namesItself && (row !== undefined || (item.matches('li') && !item.closest('nav')));
    const classed = alone(sorts.filter(isClass));
    const beside = besideCaption(element, around, sorts.find(({ role }) => role) ?? sorts.at(-1)!);
    const all = [
      ...(itemFirst ? anchored : []),
      ...alone(handles),
      ...(itemFirst ? [] : anchored.filter((target) => !isCounted(target))),
      ...scoped(alone(handles)),
      ...beside,
      ...scoped(beside),
      ...(figures.length > 0
        ? [...classed, ...scoped(alone(sorts)), ...alone(figures), ...scoped(alone(figures))]
        : []),
      ...(itemFirst ? [] : anchored.filter(isCounted)),
      ...classed,
      ...scoped(alone(sorts)),
      ...(purpose === 'property' ? alone(handlesOf(element, true).filter(({ text }) => text)) : []),
      ...alone(sorts.filter(({ role }) => role)),
      ...scopes.map(({ outer, part }) => [part, ...pathTo(element, outer)]),
    ];
    return [...all.filter((target) => !betrays(target, element, brief)), pathTo(element)];
  }

  return { propose, betrays };
}
