import { randomInt } from 'node:crypto';
import { parseJson } from '../../or-undefined.js';

export type Variables = Record<string, string>;

/** `{{name}}` is a variable. `{{!name}}` is the text "{{name}}". */
export const PLACEHOLDER = /\{\{(!*)([\p{L}_][\p{L}\p{N}_.:,/ -]*)\}\}/gu;

/** The two variables that every ticket has. `today` is the ISO date in the browser's time zone. */
export function builtInVariables(timezone = 'UTC'): { unique: string; today: string } {
  // Consonants only: it spells no word, is valid in most fields, and is not taken for a token or a number.
  const unique = Array.from({ length: 7 }, () => 'bcdfghjkmnpqrstvwxz'[randomInt(19)]).join('');
  return { unique, today: new Intl.DateTimeFormat('en-CA', { timeZone: timezone }).format(new Date()) };
}

/** Formats that come to the same text on some days, so that what is recorded then may be any of them. */
const LOOKALIKES = [
  'MM/DD/YYYY or M/D/YYYY or DD/MM/YYYY',
  'MM/DD/YYYY or M/D/YYYY',
  'MM/DD/YYYY or DD/MM/YYYY',
  'DD.MM.YYYY or D.M.YYYY',
  'MMM D, YYYY or MMMM D, YYYY',
  'D MMM YYYY or D MMMM YYYY',
];

/** `today` as pages commonly write it, under names such as `today:DD.MM.YYYY`. A text takes the first name that fits. */
export function spellingsOfToday(today: string | undefined): Variables {
  const [, YYYY, MM, DD] = /^(\d{4})-(\d\d)-(\d\d)$/.exec(today ?? '') ?? [];
  if (!YYYY || !MM || !DD) return {};
  const MMMM = new Date(`${today}T12:00Z`).toLocaleString('en-US', { month: 'long', timeZone: 'UTC' });
  const fields: Variables = { YYYY, MMMM, MMM: MMMM.slice(0, 3), MM, M: String(+MM), DD, D: String(+DD) };
  const formats = 'M/D/YYYY|MM/DD/YYYY|DD/MM/YYYY|DD.MM.YYYY|D.M.YYYY|MMM D, YYYY|MMMM D, YYYY|D MMM YYYY|D MMMM YYYY';
  const spell = (names: string): string[] =>
    names.split(' or ').map((format) => format.replace(/Y+|M+|D+/g, (field) => fields[field]!));
  const alike = LOOKALIKES.filter((names) => new Set(spell(names)).size === 1);
  return Object.fromEntries(
    [...alike, ...formats.split('|'), ...LOOKALIKES].map((names) => [`today:${names}`, spell(names)[0]!]),
  );
}

/** The values to try for the dates in a stored text whose format is open. None if they all come to the same today. */
export function spellingsToTry(text: string, variables: Variables): Variables[] {
  const open = LOOKALIKES.filter((names) => text.includes(`{{today:${names}}}`)).map((names) => ({
    name: `today:${names}`,
    values: [...new Set(names.split(' or ').flatMap((format) => variables[`today:${format}`] ?? []))],
  }));
  if (open.every(({ values }) => values.length < 2)) return [];
  return open.reduce<Variables[]>(
    (choices, { name, values }) => choices.flatMap((choice) => values.map((value) => ({ ...choice, [name]: value }))),
    [{}],
  );
}

/** Puts in each variable's value. `unknown` says what stands for a name that has none. */
export function fillIn(text: string, variables: Variables, unknown = (name: string): string => `{{${name}}}`): string {
  return text.replace(PLACEHOLDER, (_all, marks: string, name: string) => {
    if (marks) return `{{${marks.slice(1)}${name}}}`;
    return Object.hasOwn(variables, name) ? variables[name]! : unknown(name);
  });
}

const KEYWORDS = new Set(['action', 'kind', 'role', 'which', 'key', 'button', 'modifiers', 'do', 'during', 'files']);

/** A copy of a step, check or target with `change` applied to each of its free texts. */
export function mapTexts<T>(value: T, change: (text: string, field?: string) => string, field?: string): T {
  if (typeof value === 'string') return change(value, field) as T;
  if (Array.isArray(value)) return value.map((item: unknown) => mapTexts(item, change)) as T;
  if (typeof value !== 'object' || value === null) return value;
  const fields = Object.entries(value).filter(([, item]) => item !== undefined);
  return Object.fromEntries(
    fields.map(([key, item]) => [key, KEYWORDS.has(key) ? item : mapTexts(item, change, key)]),
  ) as T;
}

export function textsOf(value: unknown): string[] {
  const texts: string[] = [];
  mapTexts(value, (text) => (texts.push(text), text));
  return texts;
}

/** The JSON object that ends a setup's output, on one line or several. */
export function variablesIn(stdout: string): Variables {
  for (const { index } of [...stdout.matchAll(/^\{/gm)].slice(-20).reverse()) {
    const printed = parseJson(stdout.slice(index, stdout.lastIndexOf('}') + 1));
    // A line of ordinary output may happen to start with a brace.
    if (!printed) continue;
    const asText = (value: unknown): string => (typeof value === 'string' ? value : JSON.stringify(value));
    return Object.fromEntries(Object.entries(printed).map(([name, value]) => [name, asText(value)]));
  }
  return {};
}
