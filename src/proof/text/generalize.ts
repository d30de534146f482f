import { escapeRegExp } from '../../escape-regexp.js';
import { PLACEHOLDER, type Variables } from './variables.js';
import { boundsOf } from './words.js';

/** "order" for `orderId`, `order_id` and `order2Id`. */
function nounOf(name: string): string | undefined {
  return /^(\p{L}*?)\d*[_.]?(?:id|number|no|key)\d*$/iu.exec(name)?.[1];
}

/** Where a value stands for its variable. A short one, such as "1", does so only where it is plainly that id. */
function patternFor(name: string, value: string): string | undefined {
  const literal = escapeRegExp(value);
  if (/^https?:\/\//.test(value)) return `${literal}(?![\\w.:-]*\\w)`;
  if (name === 'unique' && value.length >= 4) return literal;
  if (value.length >= 4) return boundsOf(value).join(literal);
  const noun = nounOf(name);
  if (noun === undefined || value === '') return undefined;
  const anyCase = Array.from(noun, (letter) => `[${letter.toLowerCase()}${letter.toUpperCase()}]`).join('');
  const leads = ['#', `[?&](?:id|${escapeRegExp(name)})=`];
  if (noun) leads.push(`${anyCase}\\p{L}{0,2}(?:[/ =-]|_id=| [Nn]o\\.? )`);
  else leads.push('/(?!page/)[\\p{L}-]+/');
  return `(?<=${leads.join('|')})${literal}(?![\\p{L}\\p{N}]|[.,]\\d)`;
}

/** The inverse of `fillIn`: text as it is stored, with each variable's value replaced by its name. */
export function generalize(text: string, variables: Variables): string {
  const known = Object.entries(variables)
    .filter(([, value]) => text.includes(value))
    .flatMap(([name, value]) => ({ name, value, pattern: patternFor(name, value) }))
    .filter(({ name, pattern }) => pattern && `{{${name}}}`.replace(PLACEHOLDER, '') === '')
    .sort((a, b) => b.value.length - a.value.length);
  const any = new RegExp([PLACEHOLDER.source, ...known.map(({ pattern }) => pattern)].join('|'), 'gu');
  return text.replace(any, (match, _marks, name: string | undefined, offset: number) => {
    if (name !== undefined) return `{{!${match.slice(2)}`;
    const fits = ({ pattern }: (typeof known)[number]): boolean =>
      Object.assign(new RegExp(pattern!, 'uy'), { lastIndex: offset }).test(text);
    return `{{${known.find((variable) => variable.value === match && fits(variable))!.name}}}`;
  });
}

/** As `generalize`, for text in which the agent may itself have named variables. */
export function generalizeTemplate(template: string, variables: Variables): string {
  let stored = '';
  let done = 0;
  for (const match of template.matchAll(PLACEHOLDER)) {
    if (!match[1] && !Object.hasOwn(variables, match[2]!)) continue;
    stored += generalize(template.slice(done, match.index), variables) + match[0];
    done = match.index + match[0].length;
  }
  return stored + generalize(template.slice(done), variables);
}
