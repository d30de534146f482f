import { UsageError } from '../../errors.js';
import { fingerprint } from '../../project/tickets/fingerprint.js';
import type { Ticket } from '../../project/tickets/ticket.js';
import { readRecording, RECORDING_VERSION, writeRecording, type Recording } from '../../proof/recording/file.js';
import { recordingPath } from '../../record/store.js';
import { redactRecord } from '../../redact/record.js';
import type { RecordedCases } from '../../verdict/recording.js';
import type { TicketRun } from './ticket-run.js';

/** The ticket's recording, if it has one that was made for its present text. */
export async function recordingOf(root: string, ticket: Ticket): Promise<Recording | 'outdated' | undefined> {
  const recording = await readRecording(recordingPath(root, ticket.id));
  if (!recording) return undefined;
  const fits = recording.fingerprint === fingerprint(ticket) && recording.criteria.length === ticket.criteria.length;
  return fits ? recording : 'outdated';
}

/** A recording that cannot be read, as after a merge conflict, is the trouble of its own ticket only. */
export function unreadable(error: unknown): UsageError {
  if (error instanceof UsageError) return error;
  throw error;
}

/** How many of a ticket's criteria need no agent, as far as can be told beforehand. */
export async function recordedShare(root: string, ticket: Ticket): Promise<'all' | 'some' | 'none'> {
  const recording = await recordingOf(root, ticket).catch(unreadable);
  // Its ticket will be blocked, with no agent.
  if (recording instanceof UsageError) return 'all';
  if (typeof recording !== 'object') return 'none';
  return recording.criteria.every(({ verdict }) => verdict) ? 'all' : 'some';
}

export async function saveRecording(ticketRun: TicketRun, cases: RecordedCases): Promise<void> {
  const { runContext, ticket, attempts } = ticketRun;
  const writers = attempts.filter(({ kind, writes }) => kind !== 'replay' && writes.length > 0);
  const leavesData = writers.some(({ kind, undone }) =>
    kind === 'recording' ? ticketRun.recordingLeavesData : !undone,
  );
  const { settings, project, redactor } = runContext;
  await writeRecording(recordingPath(settings.recordingsRoot ?? project.root, ticket.id), {
    version: RECORDING_VERSION,
    ticket: ticket.id,
    fingerprint: fingerprint(ticket),
    leavesData: leavesData || undefined,
    ...redactRecord(redactor, { title: ticket.title, ...cases }),
  });
}
