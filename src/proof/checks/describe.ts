import { describeTarget } from '../locators/describe.js';
import { kindOf } from './catalog.js';
import { type AnyCheck, expectedOf } from './kind.js';

/** What is looked at, such as: text of heading "Orders". */
export function describeCheck(check: AnyCheck): string {
  const target = check.target ? ` of ${describeTarget(check.target)}` : '';
  return kindOf(check).subject(check) + target + (check.other ? ` against ${describeTarget(check.other)}` : '');
}

/** The expected side of a result, such as: not "Error". */
export function describeExpected(check: AnyCheck): string {
  // A variable may stand where a number will.
  const isOpen = kindOf(check).numeric && expectedOf(check).includes('{{');
  const words = isOpen ? expectedOf(check) : kindOf(check).expectation(check);
  return check.not ? `not ${words}`.replace(/^not (a|an|any) /, 'no ') : words;
}

/** What is expected, without how the element is found, so that a repaired locator leaves it the same. */
export function describeExpectation(check: AnyCheck): string {
  // What must be visible is told by its words alone, and those are the expectation.
  const last = kindOf(check).expectsTarget && Array.isArray(check.target) ? check.target.at(-1) : undefined;
  const words = last && (last.name ?? last.text ?? last.label ?? last.placeholder ?? last.containing);
  const subject = kindOf(check).subject({ ...check, target: [], items: false });
  return `${words ? `"${words}"` : subject}: ${describeExpected(check)}`;
}
