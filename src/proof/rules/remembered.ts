// Values that `qa_read` keeps, as later steps and checks use them.
import type { Check } from '../checks/check.js';
import type { Playable } from '../locators/locate.js';
import { textsOf, type Variables } from '../text/variables.js';
import type { Reading } from './source.js';

/** Each value as the page wrote it, for `{{name}}`. */
export function asVariables(remembered: ReadonlyMap<string, Reading>): Variables {
  return Object.fromEntries(
    [...remembered].map(([name, { items }]) => [name, items.map(({ shown }) => shown).join(', ')]),
  );
}

/** Which of the names a stored check uses. */
export function namesUsed(check: Check, names: Iterable<string>, isExpression = false): string[] | undefined {
  const code = isExpression ? String(check.expected).replace(/"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'/g, '') : '';
  const bare = new Set(code.match(/(?<![\w.])[a-z]\w*/gi));
  for (const { name } of check.values ?? []) bare.delete(name);
  const used = [...names].filter(
    (name) => bare.has(name) || textsOf(check).some((text) => text.includes(`{{${name}}}`)),
  );
  return used.length > 0 ? used : undefined;
}

/** Whether a check only expects what was just read from the place that it looks at. */
export function echoesReading(check: Playable<Check>, remembered: ReadonlyMap<string, Reading>, now: number): boolean {
  const place = typeof check.target === 'function' ? undefined : JSON.stringify(check.target);
  return [...remembered.values()].some(
    ({ name, origin }) =>
      check.expected === `{{${name}}}` &&
      origin.startsWith(`${now}[`) &&
      (!check.target || origin.includes(`[${place},`)),
  );
}
