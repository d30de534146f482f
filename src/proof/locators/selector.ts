import { createRequire } from 'node:module';
import { parseJson } from '../../or-undefined.js';
import { Malformed } from '../checks/kind.js';
import { cssWithRoles, shortFormSelector } from './short-form.js';
import type { Part, Target } from './target.js';

interface Parser {
  locatorOrSelectorAsSelector(language: 'javascript', locator: string, testIdAttribute: string): string;
  parseSelector(selector: string): { parts: { name: string; source: string }[]; capture?: number };
}

// Playwright has no public way to read "getByRole('button')". This is the parser that Playwright MCP uses.
const fromPlaywright = createRequire(createRequire(import.meta.url).resolve('playwright'));
const parser = (): Parser => (fromPlaywright('playwright-core/lib/coreBundle') as { iso: Parser }).iso;

const MAX_LINKS = 12;
const QUOTED = '("(?:[^"\\\\]|\\\\.)*")([is]?)';

export function refIn(text: string): string | undefined {
  return /^\[?(?:(?:aria-)?ref=)?((?:f\d+)?e\d+)\]?$/.exec(text.trim())?.[1];
}

const playwrightSelector = (code: string): string =>
  parser().locatorOrSelectorAsSelector('javascript', code, 'data-testid');

/** A link that Playwright would not understand, or would take for CSS. */
function ownLink(link: string): string | undefined {
  const ref = refIn(link);
  const own = ref ? `aria-ref=${ref}` : shortFormSelector(link, linkOf);
  // What names an engine, as `text=` and `//` do, is no CSS.
  if (own || /^(\*?[\w:-]+\s*=|\(*\/\/|\.\.)/.test(link) || playwrightSelector(link) !== link) return own;
  const css = cssWithRoles(link);
  return css === link ? undefined : css;
}

const linkOf = (link: string): string => ownLink(link) ?? playwrightSelector(link);

/** The links of a `>>` chain may be of different sorts. A `>>` inside quotes leaves halves that do not parse. */
function chainOf(pieces: string[]): string | undefined {
  for (let length = 1; length <= pieces.length; length++) {
    const head = linkOf(pieces.slice(0, length).join('>>').trim());
    const rest = head && length < pieces.length ? chainOf(pieces.slice(length)) : '';
    if (head && rest !== undefined) return rest ? `${head} >> ${rest}` : head;
  }
  return undefined;
}

/** A CSS selector, a Playwright selector, a `getBy…` chain, a short form, or several joined by `>>`, as a Playwright selector. */
export function selectorOf(text: string): string {
  const code = text
    .trim()
    .replace(/^(await )?page\./, '')
    .replace(/(?<=\));$/, '');
  const pieces = code.split('>>');
  const whole = !pieces.some((piece) => ownLink(piece.trim())) && playwrightSelector(code);
  const selector = whole || (pieces.length <= MAX_LINKS && chainOf(pieces));
  if (selector) return selector;
  throw new Malformed(
    `"${text}" is not a valid target. Use a ref such as e5, a role and name such as button 'Save', a CSS selector, or h3 has 'words'.`,
  );
}

/** The same target, if it ends in a name, a label or a text, with those words as all of it. */
export function withWholeWords(text: string): string {
  return selectorOf(text).replace(/(?<=(?:^|>> )internal:(?:role|label|text)=[^>]*")i(?=\]?$)/, 's');
}

/** The words in a link of a selector, as the part's `key`. */
function wordsIn(source: string, key: keyof Part, before = '', after = ''): Part | undefined {
  const [, literal, flag] = new RegExp(`^${before}${QUOTED}${after}$`).exec(source) ?? [];
  if (!literal || /\\[^"\\]/.test(literal)) return undefined;
  return { [key]: literal.slice(1, -1).replace(/\\(.)/g, '$1'), ...(flag === 'i' && { partial: true }) };
}

/** A filter by text, which Playwright writes as a link of its own. */
function filterOf(name: string, source: string): Part | undefined {
  if (name === 'internal:has-text') return wordsIn(source, 'containing');
  return name === 'internal:has' ? wordsIn(String(parseJson(source)), 'containing', 'internal:text=') : undefined;
}

/** A part has one text filter at most, before its `nth`, and all its texts match in the same way. */
function takesFilter(part: Part, { partial }: Part): boolean {
  const hasWords = [part.name, part.label, part.placeholder, part.text].some((one) => one !== undefined);
  return (
    part.containing === undefined && part.nth === undefined && !part.frame && (!hasWords || part.partial === partial)
  );
}

function partOf(name: string, source: string): Part {
  const read = (key: keyof Part, before?: string, after?: string): Part | undefined =>
    wordsIn(source, key, before, after);
  const role = /^\w+/.exec(source)?.[0];
  const named = read('name', '\\w+\\[name=', '\\]');
  const known: Record<string, Part | undefined> = {
    css: { css: source },
    'internal:role': source === role ? { role } : named && { role, ...named },
    'internal:text': read('text'),
    'internal:label': read('label'),
    'internal:attr': read('placeholder', '\\[placeholder=', '\\]'),
    'internal:testid': read('testId', '\\[data-testid=', '\\]'),
    text: /^["'/]/.test(source) ? undefined : { text: source, partial: true },
  };
  return known[name] ?? { selector: `${name}=${source}` };
}

/** The ref and the rest of a selector such as `e5 >> button`. */
export function withinRef(text: string): [ref: string, rest: string] | undefined {
  const [first, ...rest] = text.split('>>');
  const ref = refIn(first!);
  return ref && rest.length > 0 ? [ref, rest.join('>>')] : undefined;
}

/** The agent's own selector, as readable data that finds the same elements. */
export function targetOf(text: string): Target {
  const target: Target = [];
  const selector = selectorOf(text);
  const { parts, capture } = parser().parseSelector(selector);
  // With `*`, a link in the middle is what the whole chain finds.
  if (capture !== undefined) return [{ selector }];
  for (const { name, source } of parts) {
    const last = target.at(-1);
    if (name === 'aria-ref') throw new Malformed('Give a ref alone, or a selector without one.');
    const filter = last && filterOf(name, source);
    if (filter && takesFilter(last, filter)) Object.assign(last, filter);
    else if (filter) target.push({ css: ':scope', ...filter });
    else if (last && !last.frame && name === 'nth' && last.nth === undefined) last.nth = Number(source);
    else if (last && name === 'internal:control' && source === 'enter-frame') last.frame = true;
    else target.push(partOf(name, source));
  }
  return target;
}

/** Whether a target leans on what the next build or the next row will change. "First" and "last" are meant. */
export function isFragile(target: Target): boolean {
  const POSITION = /:nth-(child|of-type)\((?!1\))|\[\d+\]/;
  const GENERATED =
    /[#.][\w-]*(\d{3}|[-_]\d+(?![\w-])|\d[a-z]+\d|\\:)|[#.](css|sc|jsx|svelte)-|\[(data-[\w-]*)?id=["']?[\w-]*\d/i;
  return target.some(({ css, selector, nth = 0 }) => {
    const code = (css ?? selector ?? '').replace(/(text\(|text-is\(|text=)"[^"]*"/g, '');
    return nth > 0 || POSITION.test(code) || GENERATED.test(code);
  });
}
