import { renameSync } from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, type Page } from '@playwright/test';
import type { Run } from '../../src/record/schema.js';
import { junitXml } from '../../src/report/junit.js';
import { writeRunOutputs } from '../../src/report/outputs.js';
import { openEveryFold, rowIds, seriousFindings, test } from './page-fixtures.js';
import {
  attempt,
  check,
  criterion,
  DIR,
  HOSTILE,
  mixedRun,
  opinion,
  run,
  runSaying,
  simple,
  ticket,
} from './sample.js';

/** Opens the report as a CI artifact: from disk, away from its project. */
async function open(page: Page, root: string, record: Run) {
  writeRunOutputs(root, record);
  await page.screenshot({ path: path.join(root, record.dir, 'screenshots/T-3/check #1.png') });
  renameSync(path.join(root, record.dir), path.join(root, 'artifact'));
  await page.goto(pathToFileURL(path.join(root, 'artifact/report.html')).href);
}

test('leads with the failure, and shows all that is needed to judge it', async ({ page, root, context }) => {
  const requests: string[] = [];
  page.on('request', (request) => requests.push(request.url()));
  await open(page, root, mixedRun());
  await expect(page.getByRole('heading', { level: 1 })).toHaveText(
    '1 failed, 1 disputed, 1 blocked, 1 not run, 2 passed',
  );
  await expect(rowIds(page)).toHaveText(['T-3', 'T-4', 'T-2', 'T-5', 'T-6', 'T-1']);
  await expect(page.getByText('Since the last run: 1 newly failing, 3 new.')).toBeVisible();

  const failure = page.locator('.criterion').first();
  await expect(failure.getByRole('heading', { level: 3 })).toHaveText('2. The summary says "3 items".');
  await expect(failure.getByRole('definition')).toHaveText(['3 items', '13 items']);
  await expect(failure.getByRole('listitem')).toHaveText(['Go to /orders', 'Click link "Spring restock"']);
  await expect(failure.getByTitle('in a fresh browser with no model')).toHaveText('Replayed');
  await expect(page.getByText('The agent says that it undid them.')).toBeVisible();

  await expect(failure.locator('img')).toHaveJSProperty('naturalWidth', 1280);
  const box = async (selector: string) => (await failure.locator(selector).boundingBox())!;
  await expect.poll(async () => (await box('img')).width / (await box('.frame')).width).toBeGreaterThan(1.5);
  const [image, mark, frame] = [await box('img'), await box('.mark'), await box('.frame')];
  expect((mark.x - image.x) / image.width).toBeCloseTo(0.5, 2);
  expect((mark.y - image.y) / image.height).toBeCloseTo(0.25, 2);
  expect((mark.x + mark.width / 2 - frame.x) / frame.width).toBeCloseTo(0.5, 1);
  await page.keyboard.press('s');
  await expect(page.getByRole('dialog').locator('.mark')).toBeVisible();
  await page.keyboard.press('Escape');

  await context.grantPermissions(['clipboard-read', 'clipboard-write']);
  await page.keyboard.press('b');
  await expect(page.getByRole('status')).toHaveText('Copied the bug report');
  expect(await page.evaluate(() => navigator.clipboard.readText())).toMatch(
    /^T-3: Title of T-3\n.*3\. Click link "Spring restock"\n\n.*Expected: 3 items\nFound: 13 items.*500 GET/s,
  );

  await openEveryFold(page);
  await expect(page.getByRole('link', { name: 'Download the trace' })).toHaveAttribute(
    'href',
    './traces/T-3/trace.zip',
  );
  expect(requests.filter((url) => !url.startsWith(pathToFileURL(path.join(root, 'artifact')).href))).toEqual([]);
});

test('keys, filters and links lead through the tickets', async ({ page, root }) => {
  await open(page, root, mixedRun());
  const detail = page.getByRole('article');
  await page.keyboard.press('n');
  await expect(detail.getByRole('heading', { level: 4, name: /says/ })).toHaveText([/says fail/, /blind.*says pass/]);
  await page.keyboard.press('j');
  await expect(detail.locator('pre', { hasText: 'allow' })).toHaveText(
    'guard:\n  allow:\n    - { method: POST, path: /ajax }',
  );
  await page.reload();
  await expect(detail.getByRole('heading', { level: 2 })).toHaveText('Title of T-2');

  await page.getByRole('button', { name: 'Changed 1' }).click();
  await expect(rowIds(page)).toHaveText(['T-3']);
  await page.getByRole('button', { name: 'Passed 2' }).click();
  await page.keyboard.press('/');
  await page.keyboard.type('logo sharp');
  await expect(rowIds(page)).toHaveText(['T-5']);
  await expect(detail).toContainText("an agent's opinion of a screenshot");
});

test('an opinion that agrees is folded away, and a replay that found another value is shown', async ({
  page,
  root,
}) => {
  const replays = [
    { outcome: 'fail' as const, detail: '', checks: [check({ outcome: 'failed', found: 'Error 500' })] },
  ];
  const opinions = [opinion('T-1', 'fail', { replays }), opinion('T-1.2', 'fail', { by: 'second' })];
  await open(page, root, run([ticket('T-1', [criterion('fail', { opinions })])]));
  await expect(page.getByText('Error 500')).toBeVisible();
  await expect(page.getByText('Second agent')).toBeHidden();
  await page.getByText('1 more opinion says fail too').click();
  await expect(page.getByText('Second agent')).toBeVisible();
});

test('a run that its probe stopped says so first', async ({ page, root }) => {
  const probes = [simple('probe-admin', 'fail')];
  await open(page, root, run([], { probes, missing: ['T-1'], state: 'stopped', stopReason: 'No login.' }));
  await expect(page.getByText('The probe did not confirm the login of admin.')).toBeVisible();
  await expect(rowIds(page)).toHaveText(['probe-admin', 'T-1']);
  await expect(page.getByRole('heading', { level: 1 })).toHaveText('1 not run');
});

test('hostile text stays text, and the policy stops injected script', async ({ page, root }) => {
  const shape = () => page.locator('body *').evaluateAll((all) => all.map(({ tagName }) => tagName));
  await open(page, path.join(root, 'plain'), runSaying('plain'));
  const plain = await shape();
  await open(page, root, runSaying(HOSTILE));
  await openEveryFold(page);
  expect(await shape()).toEqual(plain);
  await expect(page.getByRole('heading', { level: 2 })).toContainText(HOSTILE.split('\n')[0]!);
  expect(await page.locator('body').innerText()).not.toContain('\u202e');
  await expect(page.addScriptTag({ content: 'window.pwned = 1' })).rejects.toThrow(/Trusted|Content Security/);
  expect(await page.evaluate(() => 'pwned' in window)).toBe(false);
});

test('links to nothing outside the run, and says when a screenshot is missing', async ({ page, root }) => {
  const paths = ['javascript:alert(1)', `${DIR}/../../auth/a.png`, '//127.0.0.1:9/a.png', `${DIR}/gone.png`];
  const opinions = paths.map((screenshot) => opinion('T-1', 'fail', { checks: [check({ screenshot })] }));
  const attempts = paths.slice(0, 3).map((trace) => attempt('T-1', { trace }));
  await open(page, root, run([ticket('T-1', [criterion('fail', { opinions })], { attempts })]));
  await openEveryFold(page);
  await page.locator('figure').scrollIntoViewIfNeeded();
  await expect(page.locator('figure')).toHaveText([/The screenshot is missing/]);
  await expect(page.locator('a[download]')).toHaveCount(0);
});

for (const colorScheme of ['light', 'dark'] as const) {
  test(`has no serious axe finding in ${colorScheme}`, async ({ page, root }) => {
    await page.emulateMedia({ colorScheme });
    const { tickets } = mixedRun({ runId: 'axe' });
    const criteria = [...tickets.flatMap((one) => one.criteria), ...runSaying('words').tickets[0]!.criteria];
    const whole = ticket('T-0', criteria, { attempts: tickets.flatMap((one) => one.attempts) });
    await open(page, root, run([whole, ...tickets], { runId: 'axe', missing: ['T-6'], state: 'stopped' }));
    await openEveryFold(page);
    expect(await seriousFindings(page)).toEqual([]);
  });
}

test('on a phone, shows the list and then one ticket, and never scrolls sideways', async ({ page, root }) => {
  await page.setViewportSize({ width: 360, height: 740 });
  await open(page, root, runSaying('W'.repeat(150)));
  const width = () => page.evaluate(() => document.documentElement.scrollWidth);
  await expect(page.getByRole('article')).toBeHidden();
  expect(await width()).toBe(360);
  await rowIds(page).click();
  await expect(page.getByRole('article')).toBeVisible();
  await openEveryFold(page);
  expect(await width()).toBe(360);
  await page.goBack();
  await expect(rowIds(page)).toBeVisible();
});

test('with 1,000 tickets, lists all and builds the evidence of one', async ({ page, root }) => {
  const tickets = Array.from({ length: 1000 }, (_, index) => simple(`T-${index}`, index === 777 ? 'fail' : 'pass'));
  await open(page, root, run(tickets));
  await expect(page.locator('.row')).toHaveCount(1000);
  await expect(page.locator('.criterion')).toHaveCount(1);
  await expect(page.locator('h2')).toHaveText('Title of T-777');
  await page.locator('input').fill('T-999');
  await expect(page.locator('h2')).toHaveText('Title of T-999');
});

test('junit.xml is well-formed XML that keeps hostile text as text', async ({ page }) => {
  const record = runSaying(HOSTILE);
  const parsed = await page.evaluate((xml) => {
    const document = new DOMParser().parseFromString(xml, 'application/xml');
    const name = document.querySelector('testcase[classname="H-1"]')?.getAttribute('name');
    return {
      error: document.querySelector('parsererror')?.textContent,
      name,
      body: document.querySelector('failure')?.textContent,
    };
  }, junitXml(record));
  expect(parsed.error).toBeUndefined();
  for (const text of [parsed.name, parsed.body]) {
    expect(text).toContain(HOSTILE.split('\n')[0]);
    expect(text).toContain(']]> &nbsp; &amp; {{id}}');
    expect(text).not.toContain('[[ATTACHMENT|');
  }
});
