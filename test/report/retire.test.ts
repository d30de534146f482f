import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { criteriaIn } from '../../src/proof/recording/cases.js';
import { readRecording, writeRecording } from '../../src/proof/recording/file.js';
import type { Decision } from '../../src/record/schema.js';
import { latestRunWith, readRun, recordingPath } from '../../src/record/store.js';
import { gist } from '../../src/report/evidence.js';
import { saveDecisions } from '../../src/review/decisions.js';
import { writeJournal } from '../../src/run/attempt/journal-file.js';
import { readHistory } from '../../src/run/ticket/history.js';
import { scratch } from '../support/scratch.js';
import { attempt, criterion, DIR, opinion, recording, run, save, simple, ticket } from './sample.js';

/** A run in which an agent proved two passes and recorded them. */
async function recordedRun(root: string, startedAt = '2026-03-14T09:00:00.000Z') {
  const replays = [{ outcome: 'pass' as const, detail: '', checks: [] }];
  const proven = criterion('pass', { opinions: [opinion('T', 'pass', { replays })] });
  const attempts = [attempt('T', { startedAt, journal: `${DIR}/journals/T.json` })];
  const { runId, dir } = save(root, run([ticket('T', [proven, proven], { attempts, recording: 'saved' })]));
  const made = recording('T', ['pass', 'pass']);
  writeJournal(path.join(root, dir, 'journals/T.json'), { emulation: made.emulation, entries: made.parts[0]! });
  await writeRecording(recordingPath(root, 'T'), made);
  return (number: number, verdict: Decision['verdict'], reason = 'I looked') => {
    const seen = readRun(root, runId).tickets[0]!.criteria[number - 1]!.verdict;
    return saveDecisions(root, runId, 'T', 'lead', [{ criterion: number, seen, verdict, reason }]);
  };
}

const text = (root: string) => readFileSync(recordingPath(root, 'T'), 'utf8');
async function recorded(root: string) {
  const { criteria, parts } = (await readRecording(recordingPath(root, 'T')))!;
  return { verdicts: criteria.map(({ verdict }) => verdict), checked: criteriaIn(parts.flat()).sort((a, b) => a - b) };
}

test("an overturn retires only its criterion's cases, and correcting it brings them back", async () => {
  const root = scratch();
  const decide = await recordedRun(root);
  const whole = text(root);
  expect(await decide(1, 'fail')).toMatchObject({ recording: 'retired', criteria: [{ retired: true }, {}] });
  expect(await recorded(root)).toEqual({ verdicts: [undefined, 'pass'], checked: [2] });
  await decide(1, 'blocked');
  expect(await decide(1, 'pass')).toMatchObject({ recording: 'saved' });
  expect(text(root)).toBe(whole);

  await decide(1, 'fail');
  await decide(2, 'fail');
  expect(existsSync(recordingPath(root, 'T'))).toBe(false);
  expect(await decide(1, 'pass')).toMatchObject({ recording: 'retired' });
  expect(await recorded(root)).toEqual({ verdicts: ['pass', undefined], checked: [1] });
  await decide(2, 'pass');
  expect(await recorded(root)).toEqual({ verdicts: ['pass', 'pass'], checked: [1, 2] });
});

test('a decision in an old run leaves alone what a newer run or a colleague recorded', async () => {
  const root = scratch();
  const decideOld = await recordedRun(root);
  await writeRecording(recordingPath(root, 'T'), recording('T', ['pass', 'pass'], 'Pulled'));
  const pulled = text(root);
  expect(await decideOld(1, 'fail')).toMatchObject({ recording: 'saved' });
  expect(text(root)).toBe(pulled);

  const decideNew = await recordedRun(root, '2026-03-15T09:00:00.000Z');
  const newer = text(root);
  await decideOld(2, 'fail');
  expect(text(root)).toBe(newer);
  await decideNew(2, 'fail');
  await decideOld(2, 'pass');
  expect((await recorded(root)).checked).toEqual([1]);
});

test("confirming one's own overturn keeps its reason, here and for the next run", async () => {
  const root = scratch();
  const decide = await recordedRun(root);
  await decide(1, 'fail', 'The total is wrong');
  const { criteria } = await decide(1, 'fail', '');
  expect(gist(criteria[0]!)).toBe('lead: The total is wrong');
  expect(readHistory(root, ['T']).get('T')!.criteria[0]!.decision).toMatchObject({ action: 'overturn' });
});

test('a run that was stopped before a ticket does not hide its earlier result', () => {
  const root = scratch();
  const { runId } = save(root, run([simple('T', 'fail')]));
  save(root, run([], { missing: ['T'], state: 'stopped' }));
  expect(latestRunWith(root, 'T').runId).toBe(runId);
});
