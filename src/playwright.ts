import { createRequire } from 'node:module';
import type * as Playwright from 'playwright';

/** Loads it on first use, and by `require`: an `import` would first read through its megabytes for names to export. */
export function playwright(): typeof Playwright {
  return createRequire(import.meta.url)('playwright') as typeof Playwright;
}
