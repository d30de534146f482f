import { existsSync } from 'node:fs';
import path from 'node:path';
import { UsageError } from '../errors.js';
import { isRunLocked, stillRunning, withRunLock } from '../record/lock.js';
import type { Run, TicketResult } from '../record/schema.js';
import { readRunFile, runDir, runFile, writeRun } from '../record/store.js';
import { writeRunOutputs, writeTicketReport } from '../report/outputs.js';

/** Changes one ticket of an ended run, under the run's lock, and writes every output again. Returns the new ticket. */
export async function updateTicket(
  root: string,
  runId: string,
  ticketId: string,
  change: (ticket: TicketResult) => TicketResult | Promise<TicketResult>,
): Promise<TicketResult> {
  assertChangeable(root, runId);
  return withRunLock(root, runId, async () => {
    const before = readRunFile(runFile(root, runId));
    const old = ticketOf(before, ticketId);
    const ticket = await change(old);
    const run = { ...before, tickets: before.tickets.map((other) => (other === old ? ticket : other)) };
    writeRun(root, run);
    writeRunOutputs(root, run);
    writeTicketReport(root, run, ticket);
    return ticket;
  });
}

/** Throws where `updateTicket` would, so that nobody types a reason or waits for a re-check in vain. */
export function assertChangeable(root: string, runId: string): void {
  if (!existsSync(runFile(root, runId))) {
    throw new UsageError(
      `Run ${runId} is not in this project.`,
      `To change it, move its folder to ${runDir(root, runId)}.`,
    );
  }
  const run = readRunFile(runFile(root, runId));
  if (path.resolve(root, run.dir) !== runDir(root, runId)) {
    throw new UsageError(
      `The run in ${runDir(root, runId)} was written to ${run.dir}.`,
      'Give the folder its old name back, or bring the run into this project with `qa merge <folder>`.',
    );
  }
  if (run.state === 'running' && isRunLocked(root, runId)) throw stillRunning(runId);
}

export function ticketOf(run: Run, ticketId: string): TicketResult {
  const ticket = run.tickets.find(({ id }) => id === ticketId);
  if (ticket) return ticket;
  const known = run.tickets.slice(0, 10).map(({ id }) => id);
  throw new UsageError(
    `Run ${run.runId} has no result for ticket "${ticketId}".`,
    known.length > 0 ? `It has ${known.join(', ')}${run.tickets.length > 10 ? ' and more' : ''}.` : undefined,
  );
}
