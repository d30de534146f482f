import type { Claim, Evidence, MadeCheck } from '../gateway/evidence.js';
import type { CheckResult, Opinion } from '../record/schema.js';
import type { Fault, Trial } from './trial.js';

type Source = Pick<Opinion, 'task' | 'by'>;

/** A check's result as the run's record keeps it. */
export function checkResultOf(trial: Trial, result: MadeCheck['result'], afterSteps: number): CheckResult {
  const { description, expected, found, outcome, screenshot, mark } = result;
  const words = trial.rig.redactor.redactDeep({ description, expected, found });
  return { ...words, outcome, afterSteps, screenshot: screenshot && trial.relative(screenshot), mark };
}

/** One opinion for each criterion, from an attempt that came to nothing. */
export function blockedOpinions({ ticket }: Trial, source: Source, { cause, message }: Fault): Opinion[] {
  return ticket.criteria.map(() => ({ ...source, verdict: 'blocked', cause, note: message, checks: [], replays: [] }));
}

/** One opinion for each criterion, from an agent's accepted verdicts. */
export function agentOpinions(trial: Trial, source: Source, evidence: Evidence, claims: Claim[]): Opinion[] {
  const redact = (text: string): string => trial.rig.redactor.redact(text);
  return claims.map(({ verdict, note, interference, judged, notLiteral, ungrounded }, index) => {
    const made = evidence.checks.filter(({ check }) => check.criterion === index + 1);
    return {
      ...source,
      verdict,
      cause: verdict === 'blocked' ? (interference?.cause ?? 'agent') : undefined,
      note: redact(interference ? `${interference.message}\n${note}`.trim() : note),
      checks: made.map(({ result, afterSteps, withdrawn, interference: doubt }) => ({
        ...checkResultOf(trial, doubt ? { ...result, outcome: 'unknown' } : result, afterSteps),
        withdrawn: withdrawn && redact(withdrawn),
      })),
      judged: judged && { screenshot: trial.relative(judged.screenshot), reason: redact(judged.reason) },
      notLiteral: notLiteral && redact(notLiteral),
      ungrounded: ungrounded && redact(ungrounded),
      scripted: made.some((check) => check.scripted) || (judged && evidence.scripted) || undefined,
      replays: [],
    };
  });
}
