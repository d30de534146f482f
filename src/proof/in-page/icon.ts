/** A selector for the icon in a control, by what icon libraries put on it. */
export function iconIn(control: Element): { icon: string; filled?: true } | undefined {
  for (const icon of control.querySelectorAll('svg, i, img, [class*=icon i]')) {
    const attribute = ['data-icon', 'data-testid'].find((name) => /^[\w-]{1,40}$/.test(icon.getAttribute(name) ?? ''));
    const named = /^(lucide|feather|octicon|anticon|glyphicon|tabler-icon|icon|fa|bi|mdi|ri|ph|pi|ti)-[\w-]{1,40}$/;
    const name = [...icon.classList].findLast((token) => named.test(token));
    if (!attribute && !name) continue;
    // An outline that a style has filled in, such as a star of a rating.
    const isFilled = icon.matches('[fill=none]') && !/^(none|rgba\(.*, 0\))$/.test(getComputedStyle(icon).fill);
    const selector = attribute ? `[${attribute}=${icon.getAttribute(attribute)}]` : `.${name}`;
    return { icon: selector, ...(isFilled && { filled: true }) };
  }
  return undefined;
}
