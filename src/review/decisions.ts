import { userInfo } from 'node:os';
import { execa } from 'execa';
import * as z from 'zod';
import { ConflictError, UsageError } from '../errors.js';
import { type CriterionResult, type TicketResult, decisionSchema, verdictSchema } from '../record/schema.js';
import { worstVerdict } from '../record/totals.js';
import { acceptance, acceptNewValues, withdrawNewValues } from './accept.js';
import { followDecision } from './retire.js';
import { updateTicket } from './update.js';
import { count } from '../report/words.js';

export const decisionInputSchema = z.object({
  /** Counts from 1. */
  criterion: z.int().positive(),
  /** The verdict that the person was looking at. Giving the same one confirms it. */
  seen: verdictSchema,
  verdict: decisionSchema.shape.verdict,
  reason: z.string(),
  /** The pass rests on the new value that the run saw, which goes into the recording. */
  accept: z.boolean().optional(),
});
export type DecisionInput = z.infer<typeof decisionInputSchema>;

export function accepting(ticket: TicketResult, criterion: number, reason = ''): DecisionInput {
  return { criterion, seen: criterionOf(ticket, criterion).verdict, verdict: 'pass', reason, accept: true };
}

/** Records a person's rulings on one ticket, all or none. An overturn retires its criterion's recorded cases. */
export function saveDecisions(
  root: string,
  runId: string,
  ticketId: string,
  by: string,
  rulings: DecisionInput[],
): Promise<TicketResult> {
  return updateTicket(root, runId, ticketId, async (before) => {
    const at = new Date().toISOString();
    let ticket = rulings.reduce((current, ruling) => withRuling(current, ruling, by, at), before);
    // Before the record is saved: a crash in between must not leave cases that a person has rejected.
    for (const { criterion, seen, verdict, accept } of rulings) {
      if (accept) await acceptNewValues(root, ticket, criterion);
      if (accept || seen === verdict) continue;
      if (seen === 'pass') await withdrawNewValues(root, ticket, criterion);
      ticket = await followDecision({ root, runId, ticket, number: criterion });
    }
    return ticket;
  });
}

export function criterionOf(ticket: TicketResult, number: number): CriterionResult {
  const criterion = ticket.criteria[number - 1];
  if (criterion) return criterion;
  throw new UsageError(
    `${ticket.id} has no criterion ${number}.`,
    `It has ${count(ticket.criteria.length, 'criterion', 'criteria')}, counted from 1.`,
  );
}

/** Git's name for the user, or else the account's. */
export async function reviewerName(root: string): Promise<string> {
  const { stdout } = await execa('git', ['config', 'user.name'], { cwd: root, reject: false });
  return stdout || userInfo().username;
}

function withRuling(ticket: TicketResult, ruling: DecisionInput, by: string, at: string): TicketResult {
  const old = criterionOf(ticket, ruling.criterion);
  if (old.verdict !== ruling.seen) {
    throw new ConflictError(
      `Criterion ${ruling.criterion} of ${ticket.id} has changed to ${old.verdict} in the meantime.`,
      'Look at it again before you decide.',
    );
  }
  const verdict = ruling.accept ? 'pass' : ruling.verdict;
  const action = verdict === old.verdict ? 'confirm' : 'overturn';
  const note = ruling.reason.trim();
  const reason = ruling.accept ? acceptance(old, `Criterion ${ruling.criterion} of ${ticket.id}`, note) : note;
  if (action === 'overturn' && !reason) {
    throw new UsageError('Changing a verdict needs a reason.', 'Say what you saw, so that the next reader can follow.');
  }
  const criteria = ticket.criteria.with(ruling.criterion - 1, {
    ...old,
    verdict,
    proof: 'human',
    machine: old.machine ?? { verdict: old.verdict, proof: old.proof },
    decisions: [...old.decisions, { action, verdict, by, at, reason }],
  });
  return { ...ticket, criteria, verdict: worstVerdict(criteria) };
}
