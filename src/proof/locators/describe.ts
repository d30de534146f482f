import type { Finder } from './locate.js';
import type { Part, Target } from './target.js';

function describePart(part: Part): string {
  const name = part.name === undefined ? '' : ` "${part.name}"`;
  const words = [
    part.role && part.role + name,
    // Buttons and icons have labels too.
    part.label && `"${part.label}"`,
    part.placeholder && `field "${part.placeholder}"`,
    part.text && `"${part.text}"`,
    part.testId && `[data-testid=${part.testId}]`,
    part.column && `column "${part.column}"`,
    part.css === 'tr' ? 'row' : part.css === ':scope' ? 'one' : (part.css ?? part.selector),
    part.containing && `with "${part.containing}"`,
    part.nth !== undefined && (part.nth < 0 ? '(last)' : `(no. ${part.nth + 1})`),
  ];
  return words.filter(Boolean).join(' ');
}

export function describeTarget(target: Target | Finder): string {
  if (typeof target === 'function')
    return String(target)
      .replace(/^.*?=>\s*page\s*\./s, '')
      .replace(/\s+/g, ' ');
  const link = target.findIndex(({ selector }) => /^xpath=(ancestor-or-self|following)::/.test(selector ?? ''));
  if (link > 0 && link >= target.length - 2) {
    const sort = target[link + 1]
      ? describePart(target[link + 1]!)
      : /\w+(?=\]?\[1\])/.exec(target[link]!.selector!)?.[0];
    if (sort) return `${sort} next to ${describeTarget(target.slice(0, link))}`;
  }
  return target.map(describePart).reverse().join(' in ');
}
