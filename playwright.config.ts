import { defineConfig } from '@playwright/test';
import { findBrowser } from './src/browser/chromium/find.js';

/** A folder that `qa export` wrote. */
const exported = process.env.QA_EXPORT_DIR;

export default defineConfig({
  forbidOnly: Boolean(process.env.CI),
  workers: 2,
  timeout: 120_000,
  reporter: 'list',
  use: { launchOptions: { executablePath: findBrowser() } },
  projects: [
    { name: 'report', testDir: 'test/report', testMatch: '*.spec.ts', expect: { timeout: 30_000 } },
    ...(exported ? [{ name: 'exported', testDir: exported, workers: 1 }] : []),
  ],
});
