import { UsageError } from '../errors.js';
import type { Run, TicketResult } from '../record/schema.js';

/** The project names another address than the run tested, so a re-check might measure another app. */
export class OtherAddressError extends UsageError {
  constructor(
    run: Run,
    readonly address: string,
  ) {
    super(
      `Run ${run.runId} tested ${run.baseUrl}, and the project's address is now ${address}.`,
      "Set QA_BASE_URL to the run's address, or add --here to re-check at today's.",
    );
  }
}

/** Adds the re-checks that `measured` has and `current` lacks, keeping whatever was decided while they ran. */
export function withRechecks(current: TicketResult, measured: TicketResult): TicketResult {
  const criteria = current.criteria.map((criterion, index) => {
    const known = new Set(criterion.rechecks.map(({ at }) => at));
    const added = measured.criteria[index]?.rechecks.filter(({ at }) => !known.has(at)) ?? [];
    return { ...criterion, rechecks: [...criterion.rechecks, ...added] };
  });
  return { ...current, criteria, warnings: [...new Set([...current.warnings, ...measured.warnings])] };
}
