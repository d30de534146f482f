import { resolveEmulation } from '../browser/emulation.js';
import { fingerprint } from '../project/fingerprint.js';
import type { Ticket } from '../project/ticket.js';
import { describeExpectation } from '../proof/describe.js';
import type { Entry } from '../proof/journal.js';
import { readRecording, writeRecording, type Recording } from '../proof/recording.js';
import type { CriterionResult, Opinion } from '../record/schema.js';
import { recordingPath } from '../record/store.js';
import type { Testimony } from './agent-attempt.js';
import { weigh } from './decide.js';
import { writeJournal } from './journal-file.js';
import { replayJournal, type Replayed } from './replay-attempt.js';
import type { Trial } from './trial.js';

/** The ticket's recording, if it has one that was made for its present text. */
export async function recordingOf(root: string, ticket: Ticket): Promise<Recording | 'outdated' | undefined> {
  const recording = await readRecording(recordingPath(root, ticket.id));
  if (!recording) return undefined;
  const fits = recording.fingerprint === fingerprint(ticket) && recording.criteria.length === ticket.criteria.length;
  return fits ? recording : 'outdated';
}

/** Replays a recording. A verdict that has changed is replayed once more, to tell a change from a flip. */
export async function playRecording(trial: Trial, recording: Recording): Promise<Opinion[]> {
  const journal = { emulation: recording.emulation, entries: recording.entries };
  const { record, results } = await replayJournal(trial, journal, {
    kind: 'recording',
    name: () => trial.nextTask(),
    screenshots: 'all',
  });
  record.journal = writeJournal(trial, record.task, journal);

  const flipped = recording.criteria.some(
    ({ verdict }, index) => results.get(index + 1)?.outcome === (verdict === 'pass' ? 'fail' : 'pass'),
  );
  let count = 0;
  const again =
    flipped && trial.rig.settings.verify && trial.mayRepeat
      ? await replayJournal(trial, journal, {
          kind: 'replay',
          name: () => `${record.task}/replay-${++count}`,
          screenshots: 'failed',
        })
      : undefined;

  const missing: Replayed = {
    outcome: 'broken',
    cause: 'step',
    detail: 'The recording has no check for it.',
    checks: [],
  };
  return recording.criteria.map(({ notLiteral }, index) => {
    const { outcome, cause, detail, checks } = results.get(index + 1) ?? missing;
    const repeat = again?.results.get(index + 1);
    const conclusive = outcome === 'pass' || outcome === 'fail';
    return {
      task: record.task,
      by: 'recording',
      verdict: conclusive ? outcome : 'blocked',
      cause,
      note: conclusive ? '' : detail,
      checks,
      notLiteral,
      replays: repeat ? [{ outcome: repeat.outcome, detail: repeat.detail, checks: repeat.checks }] : [],
    };
  });
}

/** How what a criterion's checks expect differs between a recording and newer entries, if it does. */
export function changedExpectation(
  recording: Recording,
  entries: Entry[],
  number: number,
): CriterionResult['expectationChanged'] {
  const expectations = (list: Entry[]): string[] =>
    [
      ...new Set(
        list.flatMap((entry) =>
          'check' in entry && entry.check.criterion === number ? describeExpectation(entry.check) : [],
        ),
      ),
    ].sort();
  const [before, after] = [expectations(recording.entries), expectations(entries)];
  return after.length === 0 || JSON.stringify(before) === JSON.stringify(after) ? undefined : { before, after };
}

/** The first testimony that proves every verdict by replay. */
export function provenTestimony(testimonies: Testimony[], criteria: CriterionResult[]): Testimony | undefined {
  return testimonies.find(({ opinions }) =>
    opinions.every((opinion, index) => {
      const weight = weigh(opinion);
      return weight.kind === 'firm' && weight.proof === 'replayed' && weight.verdict === criteria[index]?.verdict;
    }),
  );
}

export async function saveRecording({ rig, ticket }: Trial, { opinions, journal }: Testimony): Promise<void> {
  await writeRecording(recordingPath(rig.settings.recordingsRoot ?? rig.project.root, ticket.id), {
    version: 1,
    ticket: ticket.id,
    title: rig.redactor.redact(ticket.title),
    fingerprint: fingerprint(ticket),
    emulation: resolveEmulation(journal.emulation),
    criteria: opinions.map(({ verdict, notLiteral }, index) => ({
      text: rig.redactor.redact(ticket.criteria[index] ?? ''),
      verdict: verdict === 'pass' ? 'pass' : 'fail',
      notLiteral,
    })),
    entries: journal.entries,
  });
}
