// A ticket whose second opinion could not be had keeps its evidence, so that a fresh MCP client can give one later.
import { existsSync, readFileSync, rmSync } from 'node:fs';
import path from 'node:path';
import * as z from 'zod';
import { messageOf, UsageError } from '../../errors.js';
import { fingerprint } from '../../project/tickets/fingerprint.js';
import type { Ticket } from '../../project/tickets/ticket.js';
import { attemptSchema, type Run } from '../../record/schema.js';
import { runDir, writeWhole } from '../../record/store.js';
import type { AttemptResult, TicketEvidence } from '../../verdict/evidence.js';
import { notesSchema } from './checkpoint.js';
import type { TicketRun } from './ticket-run.js';

const awaitingSchema = z.object({
  version: z.literal(1),
  notes: notesSchema,
  records: z.array(attemptSchema),
  warnings: z.array(z.string()),
  attempts: z.array(z.custom<AttemptResult>((value) => typeof value === 'object')),
});

const fileOf = (dir: string, id: string): string => path.join(dir, 'awaiting', `${id}.json`);

/** Whether a run's result for a ticket lacks a second opinion, and nothing has changed or been decided since. */
export function awaitsSecondOpinion(root: string, run: Run, ticket: Ticket): boolean {
  const result = run.tickets.find(({ id }) => id === ticket.id);
  const isUntouched =
    result?.fingerprint === fingerprint(ticket) && result.criteria.every(({ decisions }) => decisions.length === 0);
  return isUntouched && existsSync(fileOf(runDir(root, run.runId), ticket.id));
}

export function saveIfAwaiting(
  { runContext, ticket, checkpoint, attempts: records, warnings }: TicketRun,
  evidence: TicketEvidence,
): void {
  const file = fileOf(runContext.dir, ticket.id);
  const attempts = evidence.attempts.filter(({ plan, fault }) => plan.kind !== 'second' || !fault);
  if (attempts.length === evidence.attempts.length) return rmSync(file, { force: true });
  const awaiting = { version: 1, notes: checkpoint.notes, records, warnings, attempts };
  // A download is a handle on the browser, and its name is all that a verdict needs of it.
  writeWhole(
    file,
    JSON.stringify(awaiting, (key, value: unknown) => (key === 'download' ? undefined : value)),
  );
}

/** Puts a ticket back where it stood, and gives its attempts so far. */
export function takeUpAwaiting(ticketRun: TicketRun): AttemptResult[] {
  const file = fileOf(ticketRun.runContext.dir, ticketRun.ticket.id);
  try {
    const { notes, records, warnings, attempts } = awaitingSchema.parse(JSON.parse(readFileSync(file, 'utf8')));
    ticketRun.checkpoint.note(notes);
    ticketRun.attempts.push(...records);
    ticketRun.warnings.push(...warnings);
    return attempts;
  } catch (error) {
    throw new UsageError(`${file} cannot be read: ${messageOf(error)}`, 'Test the ticket again with `qa mcp`.');
  }
}
