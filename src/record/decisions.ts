import type { CriterionResult, Decision } from './schema.js';

/** The decision that gave a criterion its verdict. Confirming an overturn does not take its place. */
export function standingDecision({ decisions }: Pick<CriterionResult, 'decisions'>): Decision | undefined {
  return decisions.findLast(({ action }) => action === 'overturn') ?? decisions.at(-1);
}
