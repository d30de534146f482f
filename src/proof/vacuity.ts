import type { Evaluated } from './check.js';
import { type AnyCheck, ANY_PAGE } from './kinds/kind.js';

export interface Weighed {
  check: AnyCheck;
  result: Evaluated;
  /** How many steps came before it. */
  afterSteps: number;
}

/** The held check that keeps a criterion's checks from carrying a pass, if there is one. */
export function hollowCheck(checks: Weighed[]): Weighed | undefined {
  const held = checks.filter(({ result }) => result.outcome === 'held');
  const solid = held.filter(({ result }) => !result.vacuous);
  if (solid.length === 0) return held[0];
  // A 403 page is the right page for "a viewer sees no admin menu", if a check says that it is the page expected.
  const vouches = ({ check }: Weighed): boolean => !check.not && /^(text|visible|title|request)$/.test(check.kind);
  return held.find(({ result, check, afterSteps }) => {
    if (!result.vacuous || result.vacuous.includes(ANY_PAGE)) return false;
    return check.kind === 'order' || !solid.some((one) => one.afterSteps === afterSteps && vouches(one));
  });
}
