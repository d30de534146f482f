import path from 'node:path';
import { fingerprint } from '../project/fingerprint.js';
import type { CriterionResult, Opinion, TicketResult } from '../record/schema.js';
import { totalUsage, worstVerdict } from '../record/totals.js';
import { decide } from './decide.js';
import type { Past } from './history.js';
import { blockedOpinions } from './opinions.js';
import type { Fault, Trial } from './trial.js';

/** The criterion as the last run had it, matched by its words. */
export function pastOf(trial: Trial, past: Past | undefined, index: number): Past['criteria'][number] | undefined {
  const text = trial.rig.redactor.redact(trial.ticket.criteria[index] ?? '');
  const sameSpot = past?.criteria[index];
  return sameSpot?.text === text ? sameSpot : past?.criteria.find((criterion) => criterion.text === text);
}

/** Rules on every criterion. `rounds` holds one list of opinions for each attempt that counts. */
export function criteriaOf(
  trial: Trial,
  past: Past | undefined,
  rounds: Opinion[][],
  surprises: string[][] = [],
): CriterionResult[] {
  return trial.ticket.criteria.map((text, index) => {
    const opinions = rounds.flatMap((round) => round[index] ?? []);
    const before = pastOf(trial, past, index);
    const reasons = surprises[index] ?? [];
    return {
      text: trial.rig.redactor.redact(text),
      ...decide(opinions, reasons.length > 0),
      surprises: reasons,
      opinions,
      decisions: [],
      rechecks: [],
      previous: before && { verdict: before.verdict, decision: before.decision },
    };
  });
}

export function resultOf(
  trial: Trial,
  past: Past | undefined,
  criteria: CriterionResult[],
  recording: TicketResult['recording'],
): TicketResult {
  const { rig, ticket, attempts } = trial;
  for (const [index, { verdict, previous }] of criteria.entries()) {
    if (previous?.decision?.action !== 'overturn' || previous.verdict === verdict) continue;
    const { by, reason } = previous.decision;
    trial.warn(
      `Criterion ${index + 1} is ${verdict}, but in the last run ${by} decided on ${previous.verdict}: ${reason}`,
    );
  }
  return {
    id: ticket.id,
    title: rig.redactor.redact(ticket.title),
    description: rig.redactor.redact(ticket.description),
    file: ticket.file,
    role: ticket.role,
    tags: ticket.tags,
    fingerprint: fingerprint(ticket),
    verdict: worstVerdict(criteria),
    report: trial.relative(path.join(rig.dir, 'reports', `${ticket.id}.md`)),
    criteria,
    attempts,
    warnings: trial.warnings,
    recording,
    previous: past && { runId: past.runId, verdict: past.verdict },
    seconds: (Date.now() - trial.startedAt) / 1000,
    usage: totalUsage(attempts),
  };
}

/** The result of a ticket that could not be tested at all. */
export function blockedResult(trial: Trial, past: Past | undefined, fault: Fault): TicketResult {
  const by = trial.rig.settings.recordings === 'only' ? 'recording' : 'agent';
  return resultOf(
    trial,
    past,
    criteriaOf(trial, past, [blockedOpinions(trial, { task: trial.ticket.id, by }, fault)]),
    'none',
  );
}
