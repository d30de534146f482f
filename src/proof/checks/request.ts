import { kindOf } from './catalog.js';
import type { CheckDraft, CheckRequest } from './check.js';
import { Malformed } from './kind.js';

/** Reads a request as a model is likely to have meant it, and refuses one that lacks what its kind needs. */
export function draftOf(request: CheckRequest): CheckDraft {
  const [target, other, name] = [request.target, request.other, request.name].map((text) => text?.trim() || undefined);
  const expected = typeof request.expected === 'number' ? String(request.expected) : request.expected;
  const given = { ...request, target, other, name, expected };
  const draft = kindOf(given).interpret?.(given) ?? given;

  const kind = kindOf(draft);
  const needs = [...(kind.target === 'one' || kind.target === 'many' ? (['target'] as const) : []), ...kind.needs];
  const missing = needs.filter((field) => draft[field] === undefined);
  if (missing.length > 0) throw new Malformed(`A ${draft.kind} check needs ${missing.join(' and ')}.`);
  const fields = new Set([...kind.needs, ...(kind.takes ?? [])]);
  if (Array.isArray(draft.expected) && !fields.has('list')) {
    throw new Malformed(`A ${draft.kind} check takes one expected value. Make a check for each.`);
  }
  return {
    ...draft,
    not: draft.not || undefined,
    exact: draft.exact || undefined,
    target: kind.target === 'none' ? undefined : draft.target,
    other: fields.has('other') ? draft.other : undefined,
    values: fields.has('values') ? draft.values : undefined,
    name: fields.has('name') ? draft.name : undefined,
  };
}
