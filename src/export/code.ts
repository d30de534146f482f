import { partly } from '../proof/locators/locate.js';
import type { Part, Target } from '../proof/locators/target.js';

/** Source text, as against a string that has yet to be quoted. */
export class Code {
  constructor(readonly text: string) {}
}

/** A value as JavaScript source. Every string passes through here, and so stays a string. */
export function literal(value: unknown): string {
  if (value instanceof Code) return value.text;
  if (Array.isArray(value)) return `[${value.map(literal).join(', ')}]`;
  if (typeof value === 'string') {
    const inner = JSON.stringify(value)
      .slice(1, -1)
      .replace(/\\.|'/g, (piece) => ({ '\\"': '"', "'": "\\'" })[piece] ?? piece);
    // What an editor would not show, or would show in another place.
    return `'${inner.replace(/[\p{Cc}\p{Cf}\u00a0\u2028\u2029]/gu, (mark) => `\\u{${mark.codePointAt(0)!.toString(16)}}`)}'`;
  }
  if (typeof value !== 'object' || value === null) return JSON.stringify(value);
  const fields = Object.entries(value).filter(([, item]) => item !== undefined);
  const key = (name: string): string => (/^[a-z]\w*$/i.test(name) ? name : literal(name));
  return fields.length === 0
    ? '{}'
    : `{ ${fields.map(([name, item]) => `${key(name)}: ${literal(item)}`).join(', ')} }`;
}

/** An object's fields as source, one on each line. */
export function fieldLines(value: object): string {
  const fields = Object.entries(value).filter(([, item]) => item !== undefined);
  return fields.map(([key, item]) => `  ${key}: ${literal(item)},`).join('\n');
}

export function call(name: string, ...values: unknown[]): Code {
  const given = values.map((value) => (value === undefined ? '{}' : literal(value)));
  while (given.at(-1) === '{}') given.pop();
  return new Code(`${name}(${given.join(', ')})`);
}

function partCode(part: Part): string {
  const exact = !part.partial || undefined;
  const filled = (text: string): unknown => (text.includes('{{') ? call('qa.fill', text) : text);
  const words = (text: string): unknown =>
    exact || (typeof partly(text) === 'string' && !text.includes('{{')) ? filled(text) : call('partly', filled(text));
  const find = (): Code => {
    if (part.role)
      return call('getByRole', part.role, part.name === undefined ? {} : { name: words(part.name), exact });
    if (part.label !== undefined) return call('getByLabel', words(part.label), { exact });
    if (part.placeholder !== undefined) return call('getByPlaceholder', words(part.placeholder), { exact });
    if (part.text !== undefined) return call('getByText', words(part.text), { exact });
    if (part.testId !== undefined) return call('getByTestId', filled(part.testId));
    if (part.column !== undefined) return call('locator', call('underHeader', filled(part.column)));
    const selector = part.css ?? part.selector ?? '';
    return call('locator', selector.includes('{{') ? call('qa.fillSelector', selector) : selector);
  };
  const calls = [find()];
  if (part.containing !== undefined)
    calls.push(call('filter', { has: call('page.getByText', words(part.containing), { exact }) }));
  if (part.nth !== undefined) calls.push(call('nth', part.nth));
  if (part.frame) calls.push(call('contentFrame'));
  return calls.map(({ text }) => `.${text}`).join('');
}

/** The Playwright locator that `locatorOf` builds for a target. */
export function finderCode(target: Target): Code {
  return new Code(`(page) => page${target.map(partCode).join('')}`);
}
