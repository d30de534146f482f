import type { Check, CheckRequest } from './check.js';
import { KINDS } from './kinds/catalog.js';
import { Malformed } from './kinds/kind.js';

/** A request with its targets still as the agent gave them. */
export interface Draft {
  check: Check;
  target?: string;
  other?: string;
}

const NO_ERRORS = /^(0|none|no( console)? errors?|empty|\[\])$/i;

/** Reads a request as a model is likely to have meant it, and refuses one that lacks what its kind needs. */
export function draftOf(request: CheckRequest): Draft {
  const { criterion, exact, tolerance, during } = request;
  let { kind, not } = request;
  let [target, other, name] = [request.target, request.other, request.name].map((text) => text?.trim() || undefined);
  let expected = typeof request.expected === 'number' ? String(request.expected) : request.expected;
  const isOptional = !KINDS[kind].needs.includes('expected');
  if (isOptional && expected === '' && kind !== 'attribute') expected = undefined;
  if (kind === 'visible' && expected !== undefined) {
    if (/^(true|visible|false|hidden)$/i.test(String(expected))) {
      not = /^(false|hidden)$/i.test(String(expected)) || not;
      expected = undefined;
    } else kind = 'text';
  }
  if (kind === 'state' && /^(visible|hidden)$/i.test(String(expected))) {
    [kind, not, expected] = ['visible', /hidden/i.test(String(expected)) !== (not ?? false), undefined];
  }
  if (kind === 'console' && (expected === undefined || NO_ERRORS.test(String(expected))))
    [not, expected] = [true, undefined];
  if (kind === 'request') name ??= target;
  // "report.csv" is the file's name, not something in it.
  if (
    kind === 'download' &&
    !name &&
    /^[^,;\n]+\.[a-z]{2,4}$/i.test(String(expected)) &&
    !String(expected).includes('@')
  ) {
    [name, expected] = [String(expected), undefined];
  }
  const declared = KINDS[kind];
  if (declared.target === 'none') target = undefined;
  const given = { expected, name, other };
  const missing = [
    ...(['one', 'many'].includes(declared.target) && !target ? ['target'] : []),
    ...declared.needs.filter((field) => given[field] === undefined),
  ];
  if (missing.length > 0) throw new Malformed(`A ${kind} check needs ${missing.join(' and ')}.`);
  if (Array.isArray(expected) && kind !== 'order' && kind !== 'value') {
    throw new Malformed(`A ${kind} check takes one expected value. Make a check for each.`);
  }
  if (kind !== 'aligned') other = undefined;
  if (!/^(attribute|style|size|order|request|download)$/.test(kind)) name = undefined;
  return {
    check: { criterion, kind, not: not || undefined, name, expected, exact: exact || undefined, tolerance, during },
    target,
    other,
  };
}
