// Takes docs/images/report.png from a run's report: npx tsx bench/readme-screenshot.ts [run id or folder] [ticket]
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { chromium } from 'playwright';
import { findBrowser } from '../src/browser/chromium/find.js';
import { findRoot } from '../src/project/load.js';
import { findRunFile, readRun } from '../src/record/store.js';

const [wanted, ticket] = process.argv.slice(2);
const root = findRoot(process.cwd());
const url = pathToFileURL(path.join(findRunFile(root, wanted ?? readRun(root).runId), '../report.html'));
if (ticket) url.hash = new URLSearchParams({ ticket }).toString();
const picture = path.resolve(import.meta.dirname, '../docs/images/report.png');

const browser = await chromium.launch({ executablePath: findBrowser() });
try {
  const page = await browser.newPage({ viewport: { width: 1360, height: 860 }, deviceScaleFactor: 1.5 });
  await page.goto(url.href);
  await page.locator('.criterion').first().waitFor();
  // The page loads a screenshot only once it is in sight.
  await page
    .locator('img')
    .evaluateAll((images: HTMLImageElement[]) =>
      Promise.allSettled(images.map((image) => Object.assign(image, { loading: 'eager' }).decode())),
    );
  await page.screenshot({ path: picture });
  console.log(picture);
} finally {
  await browser.close();
}
