import { EXIT } from '../errors.js';
import type { Run, Usage, Verdict } from './schema.js';

/** Most urgent first. */
export const VERDICT_ORDER: readonly Verdict[] = ['fail', 'disputed', 'blocked', 'pass'];

export const NO_USAGE: Usage = { input: 0, cached: 0, output: 0 };

/** The verdict of a ticket, from those of its criteria. */
export function worstVerdict(parts: readonly { verdict: Verdict }[]): Verdict {
  return VERDICT_ORDER.find((verdict) => parts.some((part) => part.verdict === verdict)) ?? 'blocked';
}

export function totalUsage(parts: readonly { usage: Usage }[]): Usage {
  return parts.reduce(
    (sum, { usage }) => ({
      input: sum.input + usage.input,
      cached: sum.cached + usage.cached,
      output: sum.output + usage.output,
    }),
    NO_USAGE,
  );
}

/** A ticket without a result counts as undecided, never as passed. A quarantined criterion does not count. */
export function exitCodeOf(run: Run): number {
  const verdicts = run.tickets.flatMap(({ verdict, criteria }) => {
    const counted = criteria.filter(({ quarantine }) => quarantine === undefined);
    return counted.length < criteria.length ? counted.map((criterion) => criterion.verdict) : verdict;
  });
  if (verdicts.includes('fail')) return EXIT.failed;
  const whole = run.state === 'finished' && run.tickets.length >= run.planned.length;
  return whole && verdicts.every((verdict) => verdict === 'pass') ? EXIT.ok : EXIT.undecided;
}
