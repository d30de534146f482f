import { existsSync } from 'node:fs';
import path from 'node:path';
import { expect } from '@playwright/test';
import { EnvironmentError } from '../../src/errors.js';
import { writeRecording } from '../../src/proof/recording/file.js';
import { lockRun } from '../../src/record/lock.js';
import { readRun, recordingPath, writeRun } from '../../src/record/store.js';
import { ticketOf } from '../../src/review/update.js';
import { rowIds, seriousFindings, test } from './page-fixtures.js';
import { check, HOSTILE, mixedRun, recording, run, save, simple } from './sample.js';

test('a person goes through every open verdict by keyboard', async ({ page, root, serve }) => {
  const record = save(root, mixedRun());
  await page.screenshot({ path: path.join(root, record.dir, 'screenshots/T-3/check #1.png') });
  await writeRecording(recordingPath(root, 'T-3'), recording('T-3', [undefined, 'fail']));
  await serve();
  const title = page.getByRole('article').getByRole('heading', { level: 2 });
  const press = async (...keys: string[]) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  await expect(page.locator('.frame img')).toHaveJSProperty('naturalWidth', 1280);

  await press('o', 'Enter');
  await expect(page.getByRole('dialog', { name: 'Overturn fail' })).toBeVisible();
  expect(await seriousFindings(page)).toEqual([]);
  await page.keyboard.type('The count is of units, not lines\n');
  await expect(title).toHaveText('Title of T-4');
  await press('c', 'o', 'ArrowDown', 'Tab');
  await page.keyboard.type('I see 13 too\n');
  await expect(title).toHaveText('Title of T-2');
  await press('c', 'Enter');
  await expect(title).toHaveText('Title of T-5');
  await press('c', 'Enter');
  await expect(page.getByRole('status')).toContainText('No open verdict is left.');
  await expect(page.getByRole('heading', { level: 1 })).toHaveText('1 failed, 1 blocked, 1 not run, 3 passed');

  const decisions = readRun(root).tickets.map(({ criteria }) => criteria.flatMap((one) => one.decisions));
  expect(decisions).toMatchObject([
    [],
    [{ action: 'confirm', verdict: 'blocked' }],
    [{ action: 'overturn', verdict: 'pass', by: 'lead', reason: 'The count is of units, not lines' }],
    [{ action: 'overturn', verdict: 'fail', reason: 'I see 13 too' }],
    [{ action: 'confirm', verdict: 'pass' }],
  ]);
  expect(existsSync(recordingPath(root, 'T-3'))).toBe(false);
  await rowIds(page).getByText('T-3').click();
  await expect(page.getByRole('article')).toContainText(/lead changed the verdict to pass.*The machine said fail/s);
});

test('a re-check is shown, changes no verdict, and loses no decision made while it ran', async ({
  page,
  root,
  serve,
}) => {
  save(root, run([simple('T-1', 'fail')]));
  let finish = () => {};
  let calls = 0;
  await serve({
    async recheck(runId, ticketId) {
      if (++calls > 1) throw new EnvironmentError('The login failed.', 'Check the password.');
      const measured = ticketOf(readRun(root, runId), ticketId);
      measured.criteria[0]!.rechecks.push({
        outcome: 'pass',
        detail: '',
        checks: [check()],
        at: new Date().toISOString(),
      });
      await new Promise<void>((resolve) => (finish = resolve));
      return measured;
    },
  });
  await page.keyboard.press('r');
  await expect(page.getByRole('button', { name: 'Re-checking' })).toBeDisabled();
  await page.keyboard.press('c');
  await page.keyboard.press('Enter');
  await expect(page.getByText('lead confirmed fail')).toBeVisible();
  finish();
  await expect(page.getByText(/Re-check \(.*the checks held/)).toBeVisible();
  expect(readRun(root).tickets[0]!.criteria).toMatchObject([{ verdict: 'fail', decisions: [{}], rechecks: [{}] }]);

  await page.getByRole('button', { name: 'Re-check', exact: true }).click();
  await expect(page.getByRole('dialog')).toContainText('The login failed. Check the password.');
});

test('follows a running run, and lists past runs and jobs', async ({ page, root, serve }) => {
  save(root, run([simple('OLD-1', 'pass')]));
  const running = run([simple('T-1', 'fail')], { state: 'running', missing: ['T-2'] });
  const release = await lockRun(root, running.runId);
  writeRun(root, running);
  const job = { state: 'done', intent: HOSTILE, startedAt: running.startedAt, failureReason: undefined };
  const jobs = ['claude-1', undefined, 'claude-1'].map((parent, index) => ({ ...job, id: `job${index}`, parent }));
  const log = ['first line', HOSTILE];
  await serve({
    listJobs: () => jobs,
    jobLog: (id) => [id, ...log].map((text, at) => ({ at, label: 'say', text, bad: false })),
  });
  const heading = page.getByRole('heading', { level: 1 });
  await expect(heading).toHaveText('1 failed, 1 to go');
  await expect(page.getByRole('button', { name: 'Overturn' })).toHaveCount(0);

  await page.getByText('2 steps to get here').click();
  writeRun(root, { ...running, tickets: [...running.tickets, simple('T-2', 'pass')] });
  await expect(heading).toHaveText('1 failed, 1 passed');
  await expect(page.locator('.criterion .steps')).toBeHidden();
  await release();
  await expect(page.getByText('The run stopped early: its process is gone.')).toBeVisible();
  await expect(page.getByRole('button', { name: 'Overturn' })).toBeVisible();

  await page.getByRole('link', { name: 'Runs' }).click();
  await expect(page.getByRole('main').getByRole('link')).toHaveText([/interrupted/, /1 ticket passed/]);
  await page.getByRole('link', { name: '1 ticket passed' }).click();
  await expect(rowIds(page)).toHaveText(['OLD-1']);

  await page.getByRole('link', { name: 'Jobs' }).click();
  await expect(page.getByRole('group', { name: 'claude-1' }).locator('.id')).toHaveText(['job0', 'job2']);
  await page.getByText('job2').click();
  log.push('a later line');
  await expect(page.locator('.log code')).toHaveText(['job2', 'first line', /^<\/script>/, 'a later line']);
  expect(await seriousFindings(page)).toEqual([]);
});
