import { kindOf } from '../proof/checks/catalog.js';
import { ANY_PAGE } from '../proof/checks/kind.js';
import type { MadeCheck } from '../proof/recording/transcript.js';

type Weighed = Pick<MadeCheck, 'check' | 'result' | 'afterSteps'>;

/** The held checks that keep a criterion's checks from carrying a pass. */
export function vacuousChecks<Made extends Weighed>(checks: Made[]): Made[] {
  const held = checks.filter(({ result }) => result.outcome === 'held');
  const solid = held.filter(({ result }) => !result.vacuous);
  if (solid.length === 0) return held;
  // A 403 page is the right page for "a viewer sees no admin menu", if a check says that it is the page expected.
  const vouches = ({ check, result }: Weighed): boolean =>
    !check.not && !result.absence && (kindOf(check).identifiesPage === true || check.target !== undefined);
  return held.filter(({ result, afterSteps }) => {
    if (!result.vacuous || result.vacuous.includes(ANY_PAGE)) return false;
    // Only an absence can be vouched for.
    return !result.absence || !solid.some((one) => one.afterSteps === afterSteps && vouches(one));
  });
}
