// What one attempt says of one criterion, as the run's record keeps it.
import { casesOf, keepCases } from '../proof/recording/cases.js';
import type { Entry } from '../proof/recording/entry.js';
import { neededEntries } from '../proof/recording/prune.js';
import type { CheckResult, Opinion, ReplayResult } from '../record/schema.js';
import { errorsIn } from './errors-seen.js';
import type { AttemptResult, Fault } from './evidence.js';
import { withUnchanged } from './idle-cases.js';
import { counts } from './interference.js';
import { replayOutcome } from './replay-outcome.js';

export function blockedOpinion(task: string, by: Opinion['by'], { cause, message }: Fault): Opinion {
  return { task, by, verdict: 'blocked', cause, note: message, checks: [], replays: [] };
}

export function checksOf({ checks, events, entries }: AttemptResult, number: number): CheckResult[] {
  const cases = casesOf(entries).filter(({ criterion }) => criterion === number);
  return checks
    .filter(({ check }) => check.criterion === number)
    .map((made) => {
      const { description, expected, found, where, despite, screenshot, mark, otherMark, url } = made.result;
      const { afterSteps, withdrawn, replaced, at } = made;
      const outcome = counts(made, events) ? made.result.outcome : 'unknown';
      const moved = made.result.moved && { ...made.result.moved, at, was: String(made.check.expected ?? '') };
      const inCase = cases.findIndex((one) => one.entries.some((entry) => entry === entries[at]));
      const errors = Object.values(errorsIn(events.slice(made.marks.page, made.marks.now))).flat();
      const place = { where, screenshot, mark, otherMark, url, errors: errors.length > 0 ? errors : undefined };
      return {
        description,
        expected,
        found,
        ...(despite && { despite }),
        outcome,
        afterSteps,
        case: inCase,
        ...place,
        withdrawn,
        replaced,
        ...(moved && { moved }),
      };
    });
}

/** A criterion's cases, each with the steps that it needs and no other. */
export function casesTried({ entries, steps }: AttemptResult, number: number): NonNullable<Opinion['cases']> {
  const cases = casesOf(entries);
  return cases.flatMap((tried, index) => {
    if (tried.criterion !== number) return [];
    const needed = new Set(neededEntries(keepCases(cases.slice(0, index + 1), (one) => one === tried)));
    return { title: tried.title, steps: steps.flatMap(({ at }, step) => (needed.has(entries[at]!) ? step : [])) };
  });
}

export function replayResultOf(attempt: AttemptResult, number: number): ReplayResult {
  const { outcome, detail } = replayOutcome(attempt, number);
  if (attempt.fault) return { outcome, detail, checks: [] };
  return { task: attempt.task, outcome, detail, cases: casesTried(attempt, number), checks: checksOf(attempt, number) };
}

/** The opinion before any replay of it. */
export function opinionOf(attempt: AttemptResult, number: number): Opinion {
  const { task, plan, fault, conclusion } = attempt;
  const by = plan.kind === 'replay' ? 'recording' : plan.kind;
  if (fault) return blockedOpinion(task, by, fault);
  const shown = { task, by, checks: checksOf(attempt, number), replays: [] };
  if (by === 'recording') {
    const { outcome, cause, detail } = replayOutcome(attempt, number);
    const isDecided = outcome === 'pass' || outcome === 'fail';
    return { ...shown, verdict: isDecided ? outcome : 'blocked', cause, note: isDecided ? '' : detail };
  }
  const claim = conclusion?.claims.find(({ criterion }) => criterion === number);
  if (!claim) return blockedOpinion(task, by, { cause: 'no-verdict', message: 'The agent ended without a verdict.' });
  const { criterion, verdict, note, interference, ...caveats } = claim;
  const scripted = attempt.checks.some((made) => made.check.criterion === criterion && made.scripted);
  return {
    ...shown,
    verdict,
    cause: verdict === 'blocked' ? (interference?.cause ?? 'agent') : undefined,
    note: interference ? `${interference.message}\n${note}`.trim() : note,
    ...caveats,
    scripted: scripted || (claim.judged && attempt.scripted) || undefined,
  };
}

/** An agent's entries as it stood by them in the end: less the checks that it withdrew or that told nothing. */
export function standingEntries(attempt: AttemptResult): Entry[] {
  const { entries, checks, events, conclusion } = attempt;
  const dropped = new Set(
    checks.filter((made) => made.withdrawn !== undefined || !counts(made, events)).map(({ at }) => entries[at]),
  );
  const unchanged = conclusion?.claims.flatMap((claim) => (claim.unchanged ? claim.criterion : [])) ?? [];
  return withUnchanged(attempt, unchanged).filter((entry) => !dropped.has(entry));
}
