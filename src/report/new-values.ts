// The values that a person may accept after "the data changed". Shared with the page's script.
import type { CheckResult, CriterionResult } from '../record/schema.js';

export type NewValue = NonNullable<CheckResult['moved']> & { expected: string; task: string; description: string };

/** What has moved, if putting these values into the recording is all that it takes for it to pass. */
export function newValuesOf({ cause, opinions }: CriterionResult): NewValue[] {
  const opinion = opinions.find(({ by }) => by === 'recording');
  if (cause !== 'data' || !opinion) return [];
  const failed = opinion.checks.filter(({ outcome }) => outcome !== 'held');
  const values = failed.flatMap(({ moved, description }) =>
    moved?.expected === undefined ? [] : { ...moved, expected: moved.expected, task: opinion.task, description },
  );
  return values.length === failed.length ? values : [];
}

export function canAccept(criterion: CriterionResult): boolean {
  return criterion.verdict === 'blocked' && !criterion.retired && newValuesOf(criterion).length > 0;
}

export function newValueWords({ description, was, expected }: NewValue): string {
  return `${description}: "${expected}" in place of "${was}"`;
}
