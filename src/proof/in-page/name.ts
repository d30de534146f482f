import type { Part } from '../locators/target.js';

export interface Names {
  /** Ways to tell an element by what is its own, best first. `byText`: its own words may be used. */
  handlesOf: (element: Element, byText: boolean) => Part[];
  /** Ways to tell it by its sort, which need a scope. */
  sortsOf: (element: Element) => Part[];
}

export function names(): Names {
  const ROLES: [selector: string, role: string][] = [
    ['a[href]', 'link'],
    ['button,input:is([type=submit],[type=button],[type=reset],[type=image])', 'button'],
    ['input[type=checkbox]', 'checkbox'],
    ['input[type=radio]', 'radio'],
    ['input[type=search]', 'searchbox'],
    ['input[type=number]', 'spinbutton'],
    ['input[type=range]', 'slider'],
    ['select[multiple]', 'listbox'],
    ['select,input[list]', 'combobox'],
    ['input,textarea', 'textbox'],
    ['h1,h2,h3,h4,h5,h6', 'heading'],
    ['thead th,th[scope=col]', 'columnheader'],
    ['ul,ol', 'list'],
    ['nav', 'navigation'],
    ['section', 'region'],
    ['fieldset', 'group'],
    ['aside', 'complementary'],
  ];
  const NAMED_BY_CONTENT = /^(link|button|heading|columnheader|tab|menuitem\w*|option|treeitem|checkbox|radio|switch)$/;
  const GENERATED =
    /\d{3}|(^|[-_:])\d+($|[-_:])|[:«»[/@]|^_|^(css|sc|jsx|jss|svelte|ng|ember|mui|radix|headlessui|react|el-id)[-\d]|__(?=[a-z]*[A-Z\d])\w{5}$|\d[a-z]+\d|[a-z]\d[a-z]|([a-z]{1,2}[A-Z]){3}|[A-Z][a-z]?[A-Z][a-z]?[A-Z]|[a-z]\d+$/;
  const STATE =
    /(^|[-_])(is|has|active|selected|current|disabled|enabled|open|closed|show|shown|hidden|visible|checked|focus|focused|hover|invalid|valid|success|danger|warning|ok|odd|even|asc|desc|hide|expanded|collapsed)($|[-_])|(^|[-_])(red|green|blue|yellow|gr[ae]y|left|right|center|bold|flex|grid|block)$|^(ui|tw-.*|(sm|md|lg|xl)(-.*)?)$/i;
  const tidy = (text: string | null | undefined): string => (text ?? '').replace(/\s+/g, ' ').trim();
  /** Whether an id or class looks as if a person wrote it, and says nothing of the element's state. */
  const isStable = (token: string): boolean => token !== '' && !GENERATED.test(token) && !STATE.test(token);

  function roleOf(element: Element): string | undefined {
    const implied = ROLES.find(([selector]) => element.matches(selector))?.[1];
    return (
      element.getAttribute('role') ?? implied ?? /^(table|dialog|form|img|option|main)$/.exec(element.localName)?.[0]
    );
  }

  function spoken(node: Node, except?: Element): string {
    if (!(node instanceof Element)) return node instanceof Text ? node.data : '';
    const { display } = getComputedStyle(node);
    if (node === except || node.ariaHidden === 'true' || display === 'none') return '';
    const children =
      node instanceof HTMLSlotElement
        ? node.assignedNodes({ flatten: true })
        : [...(node.shadowRoot ?? node).childNodes];
    const text = node.ariaLabel ?? node.getAttribute('alt') ?? children.map((child) => spoken(child, except)).join('');
    return display === 'inline' ? text : ` ${text} `;
  }

  function labelOf(element: Element): string {
    const root = element.getRootNode() as Document;
    const ids = element.getAttribute('aria-labelledby')?.split(/\s+/) ?? [];
    const sources: Element[] = ids.length > 0 ? ids.flatMap((id) => root.getElementById(id) ?? []) : [];
    if (sources.length === 0 && element.ariaLabel) return tidy(element.ariaLabel);
    // On a form, `labels` is the field of that name.
    const { labels } = element as HTMLInputElement;
    if (sources.length === 0 && labels instanceof NodeList) sources.push(...labels);
    if (sources.length === 0) sources.push(...element.querySelectorAll(':scope > :is(legend,caption)'));
    return tidy(sources.map((source) => spoken(source, element)).join(' ')) || tidy(element.getAttribute('alt'));
  }

  /** "The button with the bin." */
  function byIcon(element: Element): Part[] {
    const icon = element.querySelector('svg,i,[class*=icon i]');
    if (!icon || tidy(spoken(element))) return [];
    const marks = [
      ...['data-icon', 'data-testid'].flatMap((name) =>
        isStable(icon.getAttribute(name) ?? '') ? `[${name}=${JSON.stringify(icon.getAttribute(name))}]` : [],
      ),
      ...[...icon.classList]
        .filter((name) => /^(icon|fa|bi|lucide|mdi|octicon|dashicons)-[a-z-]{3,}$/.test(name) && isStable(name))
        .map((name) => `.${name}`),
    ];
    return marks.slice(0, 3).map((mark) => ({ css: `${element.localName}:has(${mark})` }));
  }

  function handlesOf(element: Element, byText: boolean): Part[] {
    const parts: Part[] = [];
    const [role, label, tag] = [roleOf(element), labelOf(element), element.localName];
    const attribute = (name: string): string => element.getAttribute(name) ?? '';
    const small = (element.textContent ?? '').length < 1000;
    if (label) parts.push(...(role ? [{ role, name: label }] : []), { label });
    if (byText && small) {
      const name = tidy(element instanceof HTMLInputElement && role === 'button' ? element.value : spoken(element));
      if (role && !label && NAMED_BY_CONTENT.test(role) && name && name.length <= 100) parts.push({ role, name });
      const text = tidy(element.textContent);
      // A dropdown's text includes its hidden options.
      const lines = (element instanceof HTMLElement ? element.innerText : text).split('\n').map(tidy).filter(Boolean);
      const allShown = lines.join('').replaceAll(' ', '').length === text.replaceAll(' ', '').length;
      if (text && text.length <= 100 && allShown && !element.matches('tr,select,textarea')) parts.push({ text });
      else if (
        role &&
        lines[0] &&
        lines[0].length <= 40 &&
        /^(menu|combobox|link|button)$/.test(role) &&
        !element.matches('select')
      ) {
        parts.push({ role, containing: lines[0] });
      }
    }
    // A tooltip is the name of a control that has no other.
    if (role && !label && attribute('title') && small && !tidy(spoken(element)))
      parts.push({ role, name: tidy(attribute('title')) });
    if (attribute('placeholder')) parts.push({ placeholder: attribute('placeholder') });
    if (isStable(attribute('data-testid'))) parts.push({ testId: attribute('data-testid') });
    if (isStable(attribute('id'))) parts.push({ css: `#${CSS.escape(attribute('id'))}` });
    for (const name of ['data-test', 'data-qa', 'data-cy', 'name', 'title']) {
      const value = attribute(name);
      const usable = name === 'name' ? /^[\w.[\]-]+$/.test(value) && !/\d\d/.test(value) : isStable(value);
      if (usable) parts.push({ css: `${tag}[${name}=${JSON.stringify(value)}]` });
    }
    if (tag === 'a' && /^[^\d:#]{2,60}$/.test(attribute('href')))
      parts.push({ css: `a[href=${JSON.stringify(attribute('href'))}]` });
    const before = element.previousElementSibling;
    const term = before?.matches('dt,label,th') ? tidy(before.textContent) : '';
    if (term && term.length <= 40)
      parts.push({ css: `${before!.localName}:text-is(${JSON.stringify(term)}) + ${tag}` });
    if (tag === 'input' && /^(email|tel|url|date|time|file|search|password|color)$/.test(attribute('type')))
      parts.push({ css: `input[type=${attribute('type')}]` });
    if (/^(button|link)$/.test(role ?? '') && small) parts.push(...byIcon(element));
    if (/^(alert|status|dialog|alertdialog|main)$/.test(role ?? '')) parts.push({ role });
    if (tag === 'h1') parts.push({ css: tag });
    return parts;
  }

  function sortsOf(element: Element): Part[] {
    const [role, tag] = [roleOf(element), CSS.escape(element.localName)];
    const classes = [...element.classList].filter(isStable).slice(0, 3);
    return [
      ...classes.map((name) => ({ css: `${tag}.${CSS.escape(name)}` })),
      ...(role ? [{ role }] : []),
      { css: tag },
    ];
  }

  return { handlesOf, sortsOf };
}
