// The stock recipe's sign-in: plain Playwright, in a process that has ended before the first ticket starts.
import { json } from 'node:stream/consumers';
import { chromium } from 'playwright';

const { browser: executablePath, logins } = await json(process.stdin);
const browser = await chromium.launch({ executablePath });
await Promise.all(
  logins.map(async ({ url, username, password, file }) => {
    const page = await browser.newPage();
    await page.goto(url);
    await page.locator('form:has([type=password]) input:visible').first().fill(username);
    await page.locator('[type=password]').fill(password);
    await Promise.all([page.waitForURL((now) => now.href !== url), page.keyboard.press('Enter')]);
    await page.context().storageState({ path: file });
  }),
);
await browser.close();
