// A finding is tried like a criterion, under a number beyond the ticket's own, and changes no verdict.
import type { Finding } from '../record/schema.js';
import type { AttemptResult, TicketEvidence } from './evidence.js';
import { casesTried, checksOf, replayResultOf } from './opinions.js';

/** The findings whose case showed a check that fails. */
export function findingsIn(attempt: AttemptResult): { number: number; title: string; note: string }[] {
  if (attempt.fault || !attempt.conclusion) return [];
  return attempt.entries.flatMap((entry) => {
    if (!('case' in entry) || entry.case.finding === undefined) return [];
    const { criterion: number, title = '', finding: note } = entry.case;
    const failed = checksOf(attempt, number).some(
      ({ outcome, withdrawn }) => outcome === 'failed' && withdrawn === undefined,
    );
    return failed ? { number, title, note } : [];
  });
}

/** The findings that no replay contradicts. */
export function findingsOf({ attempts }: TicketEvidence): Finding[] {
  return attempts.flatMap((attempt) =>
    findingsIn(attempt).flatMap(({ number, title, note }): Finding[] => {
      const outcomes = attempts
        .filter(({ plan }) => 'of' in plan && plan.of === attempt.task && plan.criteria.includes(number))
        .map((replay) => replayResultOf(replay, number).outcome);
      if (outcomes.includes('pass')) return [];
      const steps = casesTried(attempt, number).flatMap((tried) => tried.steps.map((at) => attempt.steps[at]!.text));
      const checks = checksOf(attempt, number).filter(({ withdrawn }) => withdrawn === undefined);
      return [
        { title, note, task: attempt.task, proof: outcomes.includes('fail') ? 'replayed' : 'checked', steps, checks },
      ];
    }),
  );
}
