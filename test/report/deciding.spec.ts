import path from 'node:path';
import { expect, type Page } from '@playwright/test';
import type { ReplayResult } from '../../src/record/schema.js';
import { readRun } from '../../src/record/store.js';
import { OtherAddressError } from '../../src/review/rechecks.js';
import { ticketOf } from '../../src/review/update.js';
import { rowIds, test } from './page-fixtures.js';
import { check, criterion, mixedRun, opinion, run, save, simple, ticket } from './sample.js';

const failing = (text: string, checks = 1) =>
  criterion('fail', {
    text,
    opinions: [opinion('T-1', 'fail', { checks: Array.from({ length: checks }, () => check({ outcome: 'failed' })) })],
  });
const clipboard = (page: Page) => () => page.evaluate(() => navigator.clipboard.readText());

test.use({ permissions: ['clipboard-read', 'clipboard-write'] });

test('the first click on another criterion counts, and keys act on what is on screen', async ({
  page,
  root,
  serve,
}) => {
  save(root, run([ticket('T-1', [failing('First'), failing('Second', 9), failing('Third', 9)])]));
  await serve();
  const cards = page.locator('.criterion');
  await cards
    .nth(1)
    .getByRole('button', { name: 'Copy bug report' })
    .click({ delay: 50, position: { x: 6, y: 10 } });
  await expect.poll(clipboard(page)).toContain('Second');

  await cards.nth(2).evaluate((card) => card.scrollIntoView());
  await page.keyboard.press('b');
  await expect.poll(clipboard(page)).toContain('Third');
  await expect(cards.nth(2)).toHaveClass(/current/);
});

test('saving under a search tells what still waits and keeps the focus, and Escape leaves the search', async ({
  page,
  root,
  serve,
}) => {
  save(root, mixedRun());
  await serve();
  await page.keyboard.press('/');
  await page.keyboard.type('logo\n');
  await page.getByRole('button', { name: 'Confirm pass' }).click();
  await page.keyboard.press('Enter');
  await expect(page.getByRole('status')).toHaveText(
    'Saved for T-5. 3 open verdicts are hidden by the filter or the search.',
  );
  await expect(page.locator('.criterion > summary')).toBeFocused();

  await page.keyboard.press('/');
  await page.keyboard.press('Escape');
  await expect(rowIds(page)).toHaveCount(6);
  await expect(page.getByRole('heading', { level: 2 })).toBeFocused();
});

test('a re-check asks before it uses another address, says how it ended, and reopens a confirmed pass', async ({
  page,
  root,
  serve,
}) => {
  const record = save(root, run([simple('T-1', 'pass')]));
  const baseUrl = 'https://other.test';
  const results: ReplayResult[] = [
    { outcome: 'fault', detail: 'The app does not answer.', checks: [] },
    { outcome: 'fail', detail: '', checks: [check({ outcome: 'failed' })] },
  ];
  await serve({
    async recheck(_runId, ticketId, here) {
      if (!here) throw new OtherAddressError(record, baseUrl);
      const measured = ticketOf(readRun(root), ticketId);
      measured.criteria[0]!.rechecks.push({ ...results.shift()!, at: new Date().toISOString(), baseUrl });
      return measured;
    },
  });
  await page.keyboard.press('c');
  await page.keyboard.press('Enter');
  await expect(page.locator('.group')).toHaveText('Passed');
  for (const news of ['T-1 could not be re-checked. The app does not answer.', 'Re-checked T-1: 1 criterion failed.']) {
    await page.getByRole('button', { name: 'Re-check', exact: true }).click();
    await expect(page.getByRole('dialog')).toContainText('tested https://shop.test');
    await page.getByRole('button', { name: `Re-check at ${baseUrl}` }).click();
    await expect(page.getByRole('status')).toHaveText(news);
  }
  await expect(page.locator('.group')).toHaveText('Needs attention');
  await expect(page.getByText(`Re-check at ${baseUrl}, not the run's address`)).toHaveCount(2);
});

test('on a phone the first Back leads to the list, and enlarging enlarges', async ({ page, root, serve }) => {
  const record = save(root, mixedRun());
  await page.screenshot({ path: path.join(root, record.dir, 'screenshots/T-3/check #1.png') });
  await page.setViewportSize({ width: 360, height: 740 });
  await serve();
  await rowIds(page).getByText('T-3').click();
  await page.locator('.frame').click();
  const width = async (selector: string) => (await page.locator(selector).boundingBox())!.width;
  await expect.poll(() => width('dialog img')).toBe(1280);
  expect(await width('.frame img')).toBeLessThan(1280);
  await expect(page.locator('dialog .mark')).toBeInViewport({ ratio: 1 });
  await page.keyboard.press('Escape');
  await page.goBack();
  await expect(rowIds(page).first()).toBeVisible();
});

test('on a phone another view opens at its top', async ({ page, root, serve }) => {
  for (let made = 0; made < 8; made++) save(root, mixedRun());
  await page.setViewportSize({ width: 360, height: 400 });
  await serve();
  await rowIds(page).last().scrollIntoViewIfNeeded();
  expect(await page.evaluate(() => scrollY)).toBeGreaterThan(0);
  await page.evaluate(() => (location.hash = 'view=runs'));
  await expect(page.getByRole('heading', { name: 'Runs' })).toBeInViewport();
});
