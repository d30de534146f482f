import type { TicketResult } from '../record/schema.js';

/** Adds the re-checks that `measured` has and `current` lacks, keeping whatever was decided while they ran. */
export function withRechecks(current: TicketResult, measured: TicketResult): TicketResult {
  const criteria = current.criteria.map((criterion, index) => {
    const known = new Set(criterion.rechecks.map(({ at }) => at));
    const added = measured.criteria[index]?.rechecks.filter(({ at }) => !known.has(at)) ?? [];
    return { ...criterion, rechecks: [...criterion.rechecks, ...added] };
  });
  return { ...current, criteria, warnings: [...new Set([...current.warnings, ...measured.warnings])] };
}
