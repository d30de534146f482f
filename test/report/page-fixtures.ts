import { AxeBuilder } from '@axe-core/playwright';
import { test as base, expect, type Page } from '@playwright/test';
import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import path from 'node:path';
import { EnvironmentError } from '../../src/errors.js';
import type { UiServices } from '../../src/review/server/routes.js';
import { serveUi, type UiServer } from '../../src/review/server/server.js';

export const test = base.extend<{ root: string; serve: (services?: Partial<UiServices>) => Promise<UiServer> }>({
  serve: async ({ root, page }, use) => {
    let server: UiServer | undefined;
    await use(async (services) => {
      const recheck = () => Promise.reject(new EnvironmentError('The login failed.', 'Check the password.'));
      server = await serveUi({ root, reviewer: 'lead', listJobs: () => [], jobLog: () => [], recheck, ...services });
      await page.goto(server.url);
      await page.getByRole('heading', { level: 1 }).waitFor();
      return server;
    });
    await server?.close();
  },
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
