import { AxeBuilder } from '@axe-core/playwright';
import { test as base, expect, type Page } from '@playwright/test';
import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import path from 'node:path';

export const test = base.extend<{ root: string }>({
  // oxlint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern.
  root: async ({}, use) => {
    const home = path.resolve(import.meta.dirname, '../../.tmp');
    mkdirSync(home, { recursive: true });
    const root = mkdtempSync(path.join(home, 'page #'));
    await use(root);
    rmSync(root, { recursive: true, force: true });
  },
  page: async ({ page }, use) => {
    const errors: string[] = [];
    page.on('pageerror', (error) => errors.push(error.message));
    await use(page);
    expect(errors).toEqual([]);
  },
});

export function rowIds(page: Page) {
  return page.getByRole('navigation', { name: 'Tickets' }).locator('.id');
}

export function openEveryFold(page: Page) {
  return page.evaluate(() => document.querySelectorAll('details').forEach((fold) => (fold.open = true)));
}

export async function seriousFindings(page: Page) {
  const { violations } = await new AxeBuilder({ page }).setLegacyMode().options({ preload: false }).analyze();
  return violations
    .filter(({ impact }) => impact === 'serious' || impact === 'critical')
    .flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html.slice(0, 120)}`));
}
