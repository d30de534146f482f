// What a person's overturn does to the ticket's recording, and what correcting it undoes.
import { existsSync, rmSync } from 'node:fs';
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { Entry } from '../proof/recording/entry.js';
import { readRecording, writeRecording, type Recording } from '../proof/recording/file.js';
import type { CriterionResult, TicketResult } from '../record/schema.js';
import { fileName, listRunIds, readSoundRun, recordingPath, runDir } from '../record/store.js';
import { readJournal } from '../run/attempt/journal-file.js';
import { casesFor } from '../verdict/recording.js';

interface Subject {
  root: string;
  runId: string;
  ticket: TicketResult;
  number: number;
}

/** Retires or brings back the recorded cases of a criterion that was just decided. Gives the ticket, saying which. */
export async function followDecision(subject: Subject): Promise<TicketResult> {
  const { ticket, number } = subject;
  const criterion = ticket.criteria[number - 1]!;
  const rejected = rejectsCases(criterion);
  if (rejected === Boolean(criterion.retired) || wasRecordedSince(subject)) return ticket;
  if (!(await (rejected ? retire(subject) : restore(subject)))) return ticket;

  const criteria = ticket.criteria.with(number - 1, { ...criterion, retired: rejected || undefined });
  const before = ticket.recording === 'retired' ? ticket.recordingBefore : ticket.recording;
  return criteria.some(({ retired }) => retired)
    ? { ...ticket, criteria, recording: 'retired', recordingBefore: before }
    : { ...ticket, criteria, recording: before ?? 'retired', recordingBefore: undefined };
}

/** Settling a dispute in the recording's favour rejects nothing. */
function rejectsCases({ verdict, machine, opinions }: CriterionResult): boolean {
  const replayed = opinions.find(({ by }) => by === 'recording')?.verdict;
  return verdict !== (machine?.verdict === 'disputed' ? replayed : machine?.verdict);
}

async function retire(subject: Subject): Promise<boolean> {
  const file = recordingPath(subject.root, subject.ticket.id);
  const recording = await readRecording(file);
  if (!recording || !wasUsed(recording, subject)) return false;
  await writeRecording(retiredPath(subject), recording);
  const rest = without(recording, subject.number);
  if (rest.parts.length > 0) await writeRecording(file, rest);
  else rmSync(file);
  return true;
}

async function restore(subject: Subject): Promise<boolean> {
  const { root, ticket, number } = subject;
  const whole = await readRecording(retiredPath(subject));
  if (!whole) return false;
  const file = recordingPath(root, ticket.id);
  const now = (await readRecording(file)) ?? { ...whole, criteria: whole.criteria.map(unrecorded), parts: [] };
  const fits = now.fingerprint === whole.fingerprint && isSame(now.emulation, whole.emulation);
  if (!fits || now.criteria[number - 1]?.verdict) return false;
  const merged = {
    ...now,
    criteria: now.criteria.with(number - 1, whole.criteria[number - 1]!),
    parts: [...now.parts, ...partsFor(whole, (other) => other === number)],
  };
  // Where nothing else has changed, the file becomes what it was, and leaves nothing to commit.
  await writeRecording(file, isSame(now, without(whole, number)) ? whole : merged);
  rmSync(retiredPath(subject));
  return true;
}

function retiredPath({ root, runId, ticket, number }: Subject): string {
  return path.join(runDir(root, runId), 'retired', fileName(ticket.id, 'ticket'), `criterion-${number}.json`);
}

const unrecorded = ({ text }: { text: string }): Recording['criteria'][number] => ({ text });

function without(recording: Recording, number: number): Recording {
  return {
    ...recording,
    criteria: recording.criteria.map((one, index) => (index + 1 === number ? unrecorded(one) : one)),
    parts: partsFor(recording, (other) => other !== number),
  };
}

function partsFor({ parts }: Recording, isWanted: (number: number) => boolean): Entry[][] {
  return parts.map((part) => casesFor(part, isWanted)).filter(({ length }) => length > 0);
}

/** Whether the run made or replayed the checks that are recorded now. Others may have come by version control. */
function wasUsed(recording: Recording, { root, ticket, number }: Subject): boolean {
  const checksIn = (entries: readonly Entry[]): Entry[] =>
    entries.filter((entry) => 'check' in entry && entry.check.criterion === number);
  const recorded = checksIn(recording.parts.flat());
  if (recording.fingerprint !== ticket.fingerprint || recorded.length === 0) return false;
  const journals = ticket.attempts.flatMap(({ journal }) => (journal ? path.resolve(root, journal) : []));
  // With its journals gone a run cannot tell, and asking an agent again is the lesser harm.
  if (journals.length === 0 || !journals.every((file) => existsSync(file))) return ticket.recording !== 'none';
  const made = journals.flatMap((file) => checksIn(readJournal(file).entries));
  return recorded.every((check) => made.some((other) => isSame(check, other)));
}

/** Whether an agent of a later run proved the criterion, which makes the recorded cases that run's. */
function wasRecordedSince({ root, runId, ticket, number }: Subject): boolean {
  const ended = ticket.attempts.at(-1)?.startedAt ?? '';
  return listRunIds(root)
    .filter((other) => other > runId)
    .flatMap((other) => readSoundRun(root, other)?.tickets ?? [])
    .some(({ id, fingerprint, attempts, criteria }) => {
      const criterion = criteria[number - 1];
      // A merged run is later by its id, and holds the very same attempts.
      const isLater = attempts.some(({ startedAt }) => startedAt > ended);
      if (id !== ticket.id || fingerprint !== ticket.fingerprint || !criterion || !isLater) return false;
      const { verdict, proof } = criterion.machine ?? criterion;
      const provedBy = criterion.opinions.filter(({ replays }) => replays.at(-1)?.outcome === verdict);
      return proof === 'replayed' && provedBy.some(({ by }) => by !== 'recording');
    });
}

/** As the files have them, where a key without a value is no key. */
function isSame(one: object, other: object): boolean {
  return isDeepStrictEqual(JSON.parse(JSON.stringify(one)), JSON.parse(JSON.stringify(other)));
}
