// Puts a value that a person has accepted into the recording, and takes it out if they think again.
import { existsSync } from 'node:fs';
import path from 'node:path';
import { ConflictError, UsageError } from '../errors.js';
import { type Entry, entrySchema } from '../proof/recording/entry.js';
import { readRecording, writeRecording } from '../proof/recording/file.js';
import type { CriterionResult, TicketResult } from '../record/schema.js';
import { recordingPath } from '../record/store.js';
import { canAccept, newValuesOf, newValueWords } from '../report/new-values.js';
import { readJournal } from '../run/attempt/journal-file.js';

type Swap = [from: Entry, to: Entry];

/** Each check as the run replayed it, and with its new value. */
function swapsFor(root: string, ticket: TicketResult, number: number): Swap[] {
  return newValuesOf(ticket.criteria[number - 1]!).flatMap(({ task, at, expected, observed }): Swap[] => {
    const journal = ticket.attempts.find((attempt) => attempt.task === task)?.journal;
    const file = journal && path.resolve(root, journal);
    const entry = file && existsSync(file) ? readJournal(file).entries[at] : undefined;
    return entry && 'check' in entry ? [[entry, { check: { ...entry.check, expected, observed } }]] : [];
  });
}

/** False, with nothing changed, unless the recording still has every one of those checks. */
async function swapIn(root: string, ticket: TicketResult, number: number, swaps: Swap[]): Promise<boolean> {
  const file = recordingPath(root, ticket.id);
  const recording = await readRecording(file);
  if (recording?.fingerprint !== ticket.fingerprint || swaps.length === 0) return false;
  const keyOf = (entry: Entry): string => JSON.stringify(entrySchema.parse(entry));
  const places = newValuesOf(ticket.criteria[number - 1]!).map(({ at }) => at);
  const parts = recording.parts.map((part) => [...part]);
  for (const [index, [from, to]] of swaps.entries()) {
    const isIt = (entry?: Entry): boolean => entry !== undefined && keyOf(entry) === keyOf(from);
    const part = parts.find((one) => one.some(isIt));
    if (!part) return false;
    // A case may make the same check twice, and retiring another criterion moves it.
    part[isIt(part[places[index]!]) ? places[index]! : part.findIndex(isIt)] = to;
  }
  await writeRecording(file, { ...recording, parts });
  return true;
}

/** The reason that is saved with an acceptance. Throws if the criterion has no value to accept. */
export function acceptance(criterion: CriterionResult, name: string, note: string): string {
  const values = newValuesOf(criterion);
  if (!canAccept(criterion) || values.some(({ expected }) => expected.includes('[redacted]'))) {
    throw new UsageError(
      `${name} has no new value to accept.`,
      'Only one that is blocked because the data changed can have one. Run `qa fanout` to have an agent look again.',
    );
  }
  return `Accepted the ${values.map(newValueWords).join('; ')}. ${note}`.trim();
}

export async function acceptNewValues(root: string, ticket: TicketResult, number: number): Promise<void> {
  const swaps = swapsFor(root, ticket, number);
  const isWhole = swaps.length === newValuesOf(ticket.criteria[number - 1]!).length;
  if (isWhole && (await swapIn(root, ticket, number, swaps))) return;
  throw new ConflictError(
    `${path.relative(root, recordingPath(root, ticket.id))} is no longer the recording that this run replayed.`,
    `Run \`qa replay ${ticket.id}\`, and accept the value there.`,
  );
}

export async function withdrawNewValues(root: string, ticket: TicketResult, number: number): Promise<void> {
  const back = swapsFor(root, ticket, number).map(([from, to]): Swap => [to, from]);
  await swapIn(root, ticket, number, back);
}
