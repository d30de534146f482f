import path from 'node:path';
import { expect } from '@playwright/test';
import { readRecording, writeRecording } from '../../src/proof/recording/file.js';
import { recordingPath } from '../../src/record/store.js';
import { saveDecisions } from '../../src/review/decisions.js';
import { writeJournal } from '../../src/run/attempt/journal-file.js';
import { test } from './page-fixtures.js';
import { attempt, check, criterion, DIR, opinion, recording, run, save, ticket } from './sample.js';

test('a new value goes into the recording that was replayed, and an overturn takes it out', async ({
  page,
  root,
  serve,
}) => {
  const moved = { at: 2, was: '5 orders', expected: '7 orders', observed: ['7'] };
  const said = opinion('T-1', 'blocked', {
    by: 'recording',
    cause: 'data',
    checks: [check({ outcome: 'failed', moved })],
  });
  const leftBehind = { why: 'Its steps do not undo it.', steps: ['Click button "Create"'] };
  const attempts = [attempt('T-1', { kind: 'recording', journal: `${DIR}/journals/T-1.json`, leftBehind })];
  const blocked = criterion('blocked', { cause: 'data', opinions: [said] });
  const { runId, dir } = save(root, run([ticket('T-1', [blocked], { attempts, recording: 'replayed' })]));
  const [file, replayed] = [recordingPath(root, 'T-1'), recording('T-1', ['pass'], '5 orders')];
  writeJournal(path.join(root, dir, 'journals/T-1.json'), {
    emulation: replayed.emulation,
    entries: replayed.parts[0]!,
  });
  await writeRecording(file, recording('T-1', ['pass'], '6 orders'));
  await serve();
  await expect(page.getByText('Left in the app by 1 attempt')).toBeVisible();

  await page.getByRole('button', { name: 'Accept the new value' }).click();
  const dialog = page.getByRole('dialog');
  await expect(dialog).toContainText('"7 orders" in place of "5 orders"');
  await dialog.getByRole('button', { name: 'Accept' }).click();
  await expect(dialog).toContainText('no longer the recording that this run replayed');

  await writeRecording(file, replayed);
  await dialog.getByRole('button', { name: 'Accept' }).click();
  await expect(page.getByRole('heading', { level: 1 })).toHaveText('1 ticket passed');
  expect((await readRecording(file))!.parts[0]![2]).toMatchObject({ check: { expected: '7 orders', observed: ['7'] } });

  await saveDecisions(root, runId, 'T-1', 'lead', [
    { criterion: 1, seen: 'pass', verdict: 'blocked', reason: 'Not sure.' },
  ]);
  expect(await readRecording(file)).toEqual(replayed);
});
