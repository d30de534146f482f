// The steps and checks of the benchmark's recording, as one would write them with Playwright alone.
import { chromium } from 'playwright';

const [url, executablePath, tasks] = process.argv.slice(2);
const browser = await chromium.launch({ executablePath });
const page = await browser.newPage();
await page.goto(url);
for (let n = 1; n <= Number(tasks); n++) {
  await page.getByRole('button', { name: 'Add', exact: true }).click();
  await page.getByRole('textbox', { name: 'Name', exact: true }).fill(`Task ${n}`);
  await page.getByRole('button', { name: 'Save', exact: true }).click();
  await page.getByText(`${40 + n} open`).waitFor();
}
await browser.close();
