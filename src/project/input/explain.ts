import type * as z from 'zod';
import { childShape, isMapping, type Shape } from './shape.js';
import { suggest } from './suggest.js';

/** A fault at a path of a parsed file. */
export interface InputFault {
  path: PropertyKey[];
  cause: string;
  remedy: string;
}

const TYPES: Record<string, string> = {
  string: 'text',
  number: 'a number',
  int: 'a whole number',
  boolean: 'true or false',
  array: 'a list',
  object: 'a group of "key: value" lines',
  record: 'a group of "key: value" lines',
};

/** `password:hunter2`, with no space, is a key to YAML, so only a key's first word is ever shown. */
const shownKey = (key: string) => key.replace(/[:= ].*/s, '…').slice(0, 60);

export function nameOf(path: PropertyKey[]): string {
  const name = path.map((key) => (typeof key === 'number' ? `[${key}]` : `.${shownKey(String(key))}`)).join('');
  return name.replace(/^\./, '') || 'The YAML';
}

function complaint(issue: z.core.$ZodIssue): string {
  switch (issue.code) {
    case 'invalid_type':
      return `must be ${TYPES[issue.expected] ?? issue.expected}.`;
    case 'too_small':
      if (issue.origin === 'string' || issue.origin === 'array') {
        return issue.minimum === 1 ? 'is empty.' : `is shorter than ${issue.minimum}.`;
      }
      return `must be ${issue.inclusive ? 'at least' : 'more than'} ${issue.minimum}.`;
    case 'too_big':
      return `must be at most ${issue.maximum}${issue.origin === 'string' ? ' characters long' : ''}.`;
    case 'invalid_value':
      return `must be ${issue.values.map(String).join(' or ')}.`;
    case 'invalid_union':
      return 'has none of the forms that it may have.';
    case 'custom':
      return issue.message;
    default:
      return `is not valid: ${issue.message}`;
  }
}

/** Puts a zod issue into a user's words. No value is repeated, since any might be a secret in the wrong place. */
export function explain(issue: z.core.$ZodIssue, data: unknown, root: Shape): InputFault[] {
  const { path } = issue;
  const shape = path.reduce<Shape | undefined>(childShape, root);
  const value = path.reduce<unknown>((parent, key) => (parent as Record<PropertyKey, unknown> | null)?.[key], data);
  if (issue.code === 'unrecognized_keys') {
    const known = Object.keys((shape?.anyOf?.find((option) => option.properties) ?? shape)?.properties ?? {});
    // In `{ password: a,b }`, the rest of the secret is a key with no value.
    const mayBeSecret = (key: string) =>
      known.includes('password') && isMapping(value) && JSON.stringify(value[key]) === '{}';
    return issue.keys.map((key) => ({
      path: [...path, key],
      cause: `Unknown key${mayBeSecret(key) ? '' : ` "${shownKey(key)}"`}${path.length > 0 ? ` in ${nameOf(path)}` : ''}.`,
      remedy: key.includes(':') ? 'Put a space after the colon.' : suggest(key, known, 'keys here'),
    }));
  }

  const cause = `${nameOf(path)} ${value === undefined && issue.code !== 'custom' ? 'is missing.' : complaint(issue)}`;
  if (issue.code === 'custom' && typeof issue.params?.remedy === 'string') {
    return [{ path, cause, remedy: issue.params.remedy }];
  }
  if (shape?.type === 'string' && isMapping(value) && Object.keys(value).length > 0) {
    return [{ path, cause, remedy: 'Put text in quotes when it holds ": " or starts with "{".' }];
  }
  const description = shape?.description ?? path.slice(0, -1).reduce<Shape | undefined>(childShape, root)?.description;
  const fallback = value === undefined ? 'Add it.' : 'Correct it.';
  return [{ path, cause, remedy: description ? `Expected here: ${description}` : fallback }];
}
