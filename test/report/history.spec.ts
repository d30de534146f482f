import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect } from '@playwright/test';
import type { Verdict } from '../../src/record/schema.js';
import { seriousFindings, test } from './page-fixtures.js';
import { check, criterion, opinion, run, save, simple, ticket } from './sample.js';

/** Three runs, in the last of which the criteria have changed places. */
function threeRuns(root: string) {
  const [total, count] = [
    (verdict: Verdict) => criterion(verdict, { text: 'The total shows.' }),
    (verdict: Verdict) => criterion(verdict, { text: 'The count shows.' }),
  ];
  return [
    save(root, run([ticket('T', [total('pass'), count('fail')]), simple('GONE', 'pass')])),
    save(root, run([ticket('T', [total('pass'), count('blocked')])])),
    save(root, run([ticket('T', [count('pass'), total('fail')])])),
  ] as const;
}

test('a criterion shows its earlier verdicts, and each leads to its evidence, also from disk', async ({
  page,
  root,
}) => {
  const [first, , last] = threeRuns(root);
  await page.goto(`${pathToFileURL(path.join(root, last.dir, 'report.html')).href}#ticket=T&criterion=1`);
  const earlier = page.locator('.current .history').getByRole('link');
  await expect(earlier).toHaveCount(2);
  await expect(earlier.first()).toHaveAccessibleName(/^Blocked/);
  await earlier.last().click();
  await expect(page).toHaveURL(new RegExp(first.runId));
  await expect(page.locator('.criterion.current.fail h3')).toHaveText('2. The count shows.');
});

test('any two runs can be compared', async ({ page, root, serve }) => {
  const [first] = threeRuns(root);
  await serve();
  await page.getByRole('link', { name: 'Compare' }).click();
  const groups = page.getByRole('heading', { level: 2 });
  await expect(groups).toHaveText(['Newly failing (1)', 'Now passing (1)']);
  await page.getByLabel('First run').selectOption(first.runId);
  await expect(groups).toHaveText(['Newly failing (1)', 'Now passing (1)', 'Only in the first run (1)']);
  expect(await seriousFindings(page)).toEqual([]);
  await page.locator('.card', { hasText: 'The total shows.' }).getByRole('link', { name: 'First run' }).click();
  await expect(page.locator('.criterion.current.pass[open] h3')).toHaveText('1. The total shows.');
});

test('a pass whose agent stood by a doubted check asks for attention', async ({ page, root, serve }) => {
  const checks = [check({ description: 'controls', despite: 'there is a control with no name' })];
  save(root, run([ticket('T', [criterion('pass', { opinions: [opinion('T', 'pass', { checks })] })])]));
  await serve();
  await expect(page.locator('.row-why')).toHaveText(['Worth a look: a check is in doubt']);
  await expect(
    page.getByText('It stood by its check of the controls, though there is a control with no name.'),
  ).toBeVisible();
});

test('a finding and an open reading ask for attention in a ticket that passed', async ({ page, root, serve }) => {
  const read = criterion('pass', { opinions: [opinion('T', 'pass', { reading: 'units', untried: 'deleting' })] });
  const checks = [check({ outcome: 'failed' })];
  const findings = [
    { title: 'Totals overlap', note: '', task: 'F', proof: 'replayed' as const, steps: ['Go'], checks },
  ];
  save(root, run([ticket('T', [read]), simple('F', 'pass', { findings })]));
  await serve();
  await expect(page.locator('.row-why')).toHaveText(['Finding: Totals overlap', 'Worth a look: has two readings']);
  await expect(page.locator('.finding').getByRole('definition')).toHaveText(['3 items', '13 items']);
  await page.keyboard.press('n');
  await expect(page.locator('.criterion')).toContainText(/partly tried.*was read as: units.*Not tried: deleting/s);
  await page.keyboard.press('t');
  await expect(page.getByRole('dialog')).toContainText('No picture was taken here.');
  expect(await seriousFindings(page)).toEqual([]);
});
