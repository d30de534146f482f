// A recording's steps, as one would take them with Playwright alone. It makes none of the checks.
import { readFileSync } from 'node:fs';
import { chromium } from 'playwright';
import { locatorOf } from '../../dist/proof/locators/locate.js';
import { builtInVariables, fillIn, mapTexts, spellingsOfToday } from '../../dist/proof/text/variables.js';

const [file, baseUrl, executablePath] = process.argv.slice(2);
const { emulation, parts } = JSON.parse(readFileSync(file, 'utf8'));
const builtIn = builtInVariables(emulation.timezone);
const variables = { baseUrl, ...builtIn, ...spellingsOfToday(builtIn.today) };

let current;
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
  async tab(page, step) {
    const context = page.context();
    const tab = step.do === 'new' ? await context.newPage() : (context.pages()[step.index] ?? page);
    await (step.do === 'close' ? tab.close() : tab.bringToFront());
    current = tab.isClosed() ? context.pages().at(-1) : tab;
  },
  // The listener below has answered it.
  dialog: () => {},
};

/** While a dialog fades, its button and the one that opened it may share a name. A person would wait that out too. */
async function take(step, tries = 100) {
  try {
    await ACTIONS[step.action](step.target ? locatorOf(current, step.target) : current, step);
  } catch (error) {
    if (tries === 0 || !String(error).includes('strict mode violation')) throw error;
    await current.waitForTimeout(10);
    await take(step, tries - 1);
  }
}

const browser = await chromium.launch({ executablePath });
for (const part of parts) {
  const { viewport, locale, timezone: timezoneId } = emulation;
  const context = await browser.newContext({ viewport, locale, timezoneId });
  current = await context.newPage();
  const steps = part.flatMap(({ step }) => (step ? mapTexts(step, (text) => fillIn(text, variables)) : []));
  const answers = steps.filter(({ action }) => action === 'dialog');
  context.setDefaultTimeout(10_000);
  context.on('dialog', (dialog) => {
    const { accept = true, text } = (/confirm|prompt/.test(dialog.type()) && answers.shift()) || {};
    void (accept ? dialog.accept(text) : dialog.dismiss());
  });
  for (const step of steps) await take(step);
  await context.close();
}
await browser.close();
