import type { PageSession } from '../session/page-session.js';
import { generalize } from '../text/generalize.js';
import { observedIn } from '../text/observed.js';
import { kindOf } from './catalog.js';
import type { Check, Evaluated } from './check.js';
import type { AnyCheck, Observation } from './kind.js';

/** What a stored check expects that is in none of the `given` texts: the ticket, its variables and the agent's input. */
export function observedBy(check: Check, given: string[]): string[] | undefined {
  const literals = check.not || check.remembers ? [] : (kindOf(check).data?.literals(check) ?? []);
  const observed = literals.flatMap((literal) => observedIn(literal, given.join('\n')));
  return observed.length > 0 ? observed : undefined;
}

/** Whether a check that failed would hold with another value in the place of one that was only observed. */
export async function whatMoved(
  session: PageSession,
  check: AnyCheck,
  finding: Observation,
): Promise<Evaluated['moved']> {
  const kind = kindOf(check);
  const candidates = check.observed ? ((await kind.data?.replacements(session, check, finding)) ?? []) : [];
  const holding = [];
  for (const one of candidates.slice(0, 5))
    if (!one.text || (await kind.look(session, { ...check, expected: one.text })).matches) holding.push(one);
  const [first, second] = holding;
  if (!first) return undefined;
  return first.text && !second ? { expected: generalize(first.text, session.variables), observed: first.observed } : {};
}
