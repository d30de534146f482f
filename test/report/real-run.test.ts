import { once } from 'node:events';
import { execa } from 'execa';
import { chromium, expect as see } from '@playwright/test';
import { expect, onTestFinished, test } from 'vitest';
import { check, click, open, openCase, type Plan } from '../../fixtures/model/qa/tester.js';
import { findBrowser } from '../../src/browser/chromium/find.js';
import { readRun } from '../../src/record/store.js';
import { bugReport } from '../../src/report/bug-report.js';
import { QA } from '../support/cli.js';
import { shopProject, ticket } from '../support/project.js';

const shows = see.configure({ timeout: 60_000 });
const tries = (title: string, request: Record<string, unknown>): Plan => ({
  moves: [
    openCase(1, title),
    click(/link "Spring restock"/),
    check(1, String(request.kind), { ...request, target: '#total' }),
    open('/customers'),
  ],
});

test('a dispute from a real run can be followed step by step, traced to its job, and settled', async () => {
  const invented = tries('The total stands out', { kind: 'style', name: 'color', expected: 'purple' });
  const fair = tries('The total shows', { kind: 'text', expected: '$102.50' });
  const project = await shopProject({
    shop: { login: 'none', defects: ['console-error'] },
    config: { roles: {}, defaultRole: undefined, timeouts: { check: 1 } },
    files: { 'name.js': `console.log(JSON.stringify({ orderName: 'Spring restock', unnamed: 'kept out' }))` },
    tickets: { T: ticket(['The page of {{orderName}} shows its total.'], { url: '/orders', setup: 'node name.js' }) },
    playbook: { T: (tester) => tester.follow(tester.agent.effort === 'xhigh' ? fair : invented) },
  });
  const { verdicts, run, byId } = await project.run('fanout', '--probe', 'quick');
  expect(verdicts).toEqual({ T: 'disputed/none' });
  const report = bugReport(run, byId.T!, byId.T!.criteria[0]!);
  expect(report).toMatch(/The page of Spring restock.*setup has run.*Click link "Spring restock".*Address: \S+1001\n/s);
  expect(report).not.toMatch(/\{\{|customers|TypeError/);
  expect(JSON.stringify(run)).not.toMatch(/kept out|name\.js/);

  const ui = execa(process.execPath, [QA, 'ui', '--json', '--by', 'lead'], {
    cwd: project.root,
    env: project.env,
    reject: false,
  });
  onTestFinished(async () => {
    ui.kill();
    await ui;
  });
  const [printed] = await once(ui.stdout, 'data');
  const browser = await chromium.launch({ executablePath: findBrowser() });
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  await page.goto(JSON.parse(String(printed)).url);

  await shows(page.locator('.opinion h4')).toHaveText([/says fail/, /blind.*says pass/]);
  await shows(page.locator('.case h5')).toHaveText(['The total stands out', 'The total shows']);
  await page.getByRole('button', { name: 'Step through The total shows' }).click();
  const walk = page.getByRole('dialog');
  await shows(walk.getByRole('listitem')).toHaveText(['Open /orders', 'Click link "Spring restock"', /^Check text/]);
  const pictures: (string | null)[] = [];
  for (const place of [1, 2, 3]) {
    await shows(walk).toContainText(`${place} of 3`);
    await shows(walk.locator('img')).toHaveJSProperty('naturalWidth', 1280);
    pictures.push(await walk.locator('img').getAttribute('src'));
    await page.keyboard.press('ArrowRight');
  }
  expect(pictures[0]).not.toBe(pictures[1]);
  await shows(walk.locator('.mark.held')).toBeVisible();
  await page.keyboard.press('Escape');

  await page.locator('.attempts summary').first().click();
  await page
    .getByRole('link', { name: /Log of job/ })
    .first()
    .click();
  await page.locator('.log').getByText('Click link "Spring restock"', { exact: true }).click();
  await shows(page.getByText(/^browser_click \{"target"/)).toBeVisible();
  await shows(page.getByRole('article').locator('.pill')).toHaveText('Disputed');
  await page.getByRole('link', { name: 'The evidence for T' }).click();

  await page.getByRole('button', { name: 'Settle' }).click();
  await page.getByRole('radio', { name: 'Passed' }).check();
  await page.getByLabel('Reason').fill('The ticket names no colour');
  await page.keyboard.press('Enter');
  await shows(page.getByRole('heading', { level: 1 })).toHaveText('1 ticket passed');
  expect(readRun(project.root).tickets[0]!.criteria[0]).toMatchObject({
    proof: 'human',
    machine: { verdict: 'disputed' },
  });
});
