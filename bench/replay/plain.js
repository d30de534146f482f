// A recording's steps, as one would take them with Playwright alone. It makes none of the checks.
import { readFileSync } from 'node:fs';
import { chromium } from 'playwright';
import { locatorOf } from '../../dist/proof/locators/locate.js';
import { builtInVariables, fillIn, mapTexts, spellingsOfToday } from '../../dist/proof/text/variables.js';

const [file, baseUrl, executablePath] = process.argv.slice(2);
const { emulation, parts } = JSON.parse(readFileSync(file, 'utf8'));
const builtIn = builtInVariables(emulation.timezone);
const variables = { baseUrl, ...builtIn, ...spellingsOfToday(builtIn.today) };

const ACTIONS = {
  goto: (page, { url }) => page.goto(url.startsWith('/') ? baseUrl + url : url),
  back: (page) => page.goBack(),
  click: (element, { doubleClick, position }) => element[doubleClick ? 'dblclick' : 'click']({ position }),
  hover: (element) => element.hover(),
  async type(element, { text, slowly, submit }) {
    await (slowly ? element.pressSequentially(text) : element.fill(text));
    if (submit) await element.press('Enter');
  },
  tick: (element, { checked }) => element.setChecked(checked),
  select: (element, { values }) => element.selectOption(values),
  press: (page, { key }) => page.keyboard.press(key),
  resize: (page, { width, height }) => page.setViewportSize({ width, height }),
  wait: (page, { seconds = 0 }) => page.waitForTimeout(seconds * 1000),
  read: (element) => element.allTextContents(),
  // The listener below has answered it.
  dialog: () => {},
};

const browser = await chromium.launch({ executablePath });
for (const part of parts) {
  const { viewport, locale, timezone: timezoneId } = emulation;
  const page = await browser.newPage({ viewport, locale, timezoneId });
  const steps = part.flatMap(({ step }) => (step ? mapTexts(step, (text) => fillIn(text, variables)) : []));
  const answers = steps.filter(({ action }) => action === 'dialog');
  page.setDefaultTimeout(10_000);
  page.on('dialog', (dialog) => {
    const { accept = true, text } = (/confirm|prompt/.test(dialog.type()) && answers.shift()) || {};
    void (accept ? dialog.accept(text) : dialog.dismiss());
  });
  for (const step of steps) await ACTIONS[step.action](step.target ? locatorOf(page, step.target) : page, step);
  await page.close();
}
await browser.close();
