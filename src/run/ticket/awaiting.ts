// An agent's work costs, and `qa` cannot start an MCP client again. So evidence is kept while more attempts are to come.
import { existsSync, readFileSync, rmSync } from 'node:fs';
import path from 'node:path';
import * as z from 'zod';
import { messageOf, UsageError } from '../../errors.js';
import { orUndefined } from '../../or-undefined.js';
import { fingerprint } from '../../project/tickets/fingerprint.js';
import type { Ticket } from '../../project/tickets/ticket.js';
import { attemptSchema, type Run } from '../../record/schema.js';
import { runDir, writeWhole } from '../../record/store.js';
import type { AttemptResult, TicketEvidence } from '../../verdict/evidence.js';
import { notesSchema } from './checkpoint.js';
import type { TicketRun } from './ticket-run.js';

const awaitingSchema = z.object({
  version: z.literal(1),
  fingerprint: z.string().optional(),
  notes: notesSchema,
  records: z.array(attemptSchema),
  warnings: z.array(z.string()),
  attempts: z.array(z.custom<AttemptResult>((value) => typeof value === 'object')),
});

const fileOf = (dir: string, id: string): string => path.join(dir, 'awaiting', `${id}.json`);
const isMissedOpinion = ({ plan, fault }: AttemptResult): boolean => plan.kind === 'second' && fault !== undefined;

/** Whether a run's result for a ticket lacks a second opinion, and nothing has changed or been decided since. */
export function awaitsSecondOpinion(root: string, run: Run, ticket: Ticket): boolean {
  const result = run.tickets.find(({ id }) => id === ticket.id);
  const isUntouched =
    result?.fingerprint === fingerprint(ticket) && result.criteria.every(({ decisions }) => decisions.length === 0);
  return isUntouched && existsSync(fileOf(runDir(root, run.runId), ticket.id));
}

/** Keeps the attempts so far, less the second opinions that could not be had. */
function saveAwaiting(ticketRun: TicketRun, evidence: TicketEvidence, count = ticketRun.attempts.length): void {
  const { runContext, ticket, checkpoint } = ticketRun;
  const records = ticketRun.records.slice(0, count);
  const warnings = ticketRun.warnings.map((warning) => runContext.redactor.redact(warning));
  const attempts = evidence.attempts.filter((attempt) => !isMissedOpinion(attempt));
  const { notes } = checkpoint;
  const awaiting = { version: 1, fingerprint: fingerprint(ticket), notes, records, warnings, attempts };
  // A download is a handle on the browser, and its name is all that a verdict needs of it.
  writeWhole(
    fileOf(runContext.dir, ticket.id),
    JSON.stringify(awaiting, (key, value: unknown) => (key === 'download' ? undefined : value)),
  );
}

/** Makes the next attempt. Should the run stop meanwhile, `--resume` goes on from what agents have found so far. */
export async function whileAwaiting<T>(
  ticketRun: TicketRun,
  evidence: TicketEvidence,
  attempt: () => Promise<T>,
): Promise<T> {
  const hasFault = evidence.attempts.at(-1)?.fault !== undefined;
  if (hasFault || !evidence.attempts.some(({ plan }) => !('entries' in plan))) return attempt();
  const count = ticketRun.attempts.length;
  saveAwaiting(ticketRun, evidence);
  try {
    return await attempt();
  } catch (error) {
    // A job tells its tokens only as it ends.
    await Promise.all(ticketRun.closing);
    orUndefined(() => saveAwaiting(ticketRun, evidence, count));
    throw error;
  }
}

/** Once a ticket is ruled on, only the second opinion on a client's verdicts can still be awaited. */
export function endAwaiting(ticketRun: TicketRun, evidence: TicketEvidence): void {
  if (ticketRun.runContext.settings.client && evidence.attempts.some(isMissedOpinion))
    saveAwaiting(ticketRun, evidence);
  else rmSync(fileOf(ticketRun.runContext.dir, ticketRun.ticket.id), { force: true });
}

/** Puts a ticket back where it stood, and gives its attempts so far. It has none if it was edited since. */
export function takeUpAwaiting(ticketRun: TicketRun): AttemptResult[] {
  const { runContext, ticket, checkpoint } = ticketRun;
  const awaiting = read(fileOf(runContext.dir, ticket.id));
  if (!awaiting || (awaiting.fingerprint && awaiting.fingerprint !== fingerprint(ticket))) return [];
  const { notes, records, warnings, attempts } = awaiting;
  // The checkpoint may know of a later attempt, which was cut off.
  checkpoint.note({
    tasks: Math.max(notes.tasks, checkpoint.notes.tasks),
    wrote: notes.wrote || checkpoint.notes.wrote,
  });
  ticketRun.attempts.push(...records);
  ticketRun.warnings.push(...warnings);
  return attempts;
}

function read(file: string): z.infer<typeof awaitingSchema> | undefined {
  try {
    return existsSync(file) ? awaitingSchema.parse(JSON.parse(readFileSync(file, 'utf8'))) : undefined;
  } catch (error) {
    throw new UsageError(`${file} cannot be read: ${messageOf(error)}`, 'Delete it, and the ticket is tested afresh.');
  }
}
