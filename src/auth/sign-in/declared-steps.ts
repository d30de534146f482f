// Logins that the config spells out, as steps or as a script.
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Locator, Page } from 'playwright';
import { loadedFrames } from '../../browser/chromium/frames.js';
import type { Guarded } from '../../browser/guarded.js';
import { EnvironmentError, messageOf, QaError } from '../../errors.js';
import type { Role } from '../../project/config/schema.js';
import type { Credential } from './credentials.js';
import type { LoginMethod } from './login-method.js';
import type { Typist } from '../form/typist.js';

type Step = NonNullable<NonNullable<Role['login']>['steps']>[number];

const PLACEHOLDER = /\{\{\s*(username|password|otp)\s*\}\}/g;

/** Runs once. Afterwards there is only waiting for the app's answer. */
function once(run: (page: Page) => Promise<void>): LoginMethod {
  let done = false;
  return {
    async advance(page) {
      if (done) return 'finished';
      done = true;
      await run(page);
      return 'acted';
    },
  };
}

function failure(what: string, error: unknown, remedy: string): unknown {
  return error instanceof QaError ? error : new EnvironmentError(`${what}: ${messageOf(error).split('\n')[0]}`, remedy);
}

export function loginBySteps(steps: Step[], guarded: Guarded, typist: Typist, waitMs: number): LoginMethod {
  const perform = async (page: Page, step: Step): Promise<unknown> => {
    if ('goto' in step) return page.goto(new URL(step.goto, guarded.site.baseUrl).href);
    if ('press' in step) return page.keyboard.press(step.press);
    if ('waitFor' in step) return find(page, step.waitFor, waitMs);
    if ('click' in step) return (await find(page, step.click, waitMs)).click({ timeout: waitMs });
    if ('select' in step) return (await find(page, step.select, waitMs)).selectOption(step.value);
    const field = await find(page, step.fill, waitMs, true);
    const wanted = [...step.value.matchAll(PLACEHOLDER)].map(([, which]) => which as Credential);
    if (wanted.length === 0) return field.fill(step.value);
    await typist.transport.clearField((await field.elementHandle())!);
    const values: Partial<Record<string, string>> = {};
    for (const which of wanted) values[which] ??= await typist.read(which);
    const value = step.value.replace(PLACEHOLDER, (_, which: string) => values[which]!);
    if (!(await typist.type((await field.elementHandle())!, value))) throw new Error('something covers the field');
    typist.spent ||= wanted.some((which) => which !== 'username');
    return undefined;
  };
  return once(async (page) => {
    for (const [index, step] of steps.entries()) {
      await guarded.settle(page);
      await perform(page, step).catch((error: unknown) => {
        const named = `Login step ${index + 1} (${Object.entries(step)[0]!.join(': ')}) failed`;
        throw failure(named, error, 'Compare login.steps in .qa/config.yaml with the page.');
      });
    }
  });
}

/** A target is what a person reads on the element, or else a Playwright selector. */
async function find(page: Page, target: string, waitMs: number, isField = false): Promise<Locator> {
  const deadline = Date.now() + waitMs;
  const exact = { exact: true };
  do {
    for (const frame of loadedFrames(page)) {
      const asField = [frame.getByLabel(target, exact), frame.getByPlaceholder(target, exact)];
      const asButton = (['button', 'link'] as const).map((role) => frame.getByRole(role, { name: target, ...exact }));
      const ways = isField
        ? [...asField, frame.locator(target), frame.getByLabel(target)]
        : [...asButton, ...asField, frame.locator(target), frame.getByText(target, exact), frame.getByLabel(target)];
      for (const way of ways) {
        const visible = way.filter({ visible: true });
        if ((await visible.count().catch(() => 0)) > 0) return visible.first();
      }
    }
    await page.waitForTimeout(150);
  } while (Date.now() < deadline);
  throw new Error('nothing visible has that label, text or selector');
}

export function loginByScript(script: string, root: string, guarded: Guarded, typist: Typist): LoginMethod {
  const remedy = `${script} must export as its default: async ({ page, username, password, otp }) => { … }`;
  return once(async (page) => {
    try {
      const loaded = (await import(pathToFileURL(path.resolve(root, script)).href)) as { default?: unknown };
      if (typeof loaded.default !== 'function') throw new Error('its default export is not a function');
      await guarded.settle(page);
      typist.transport.clear(page.url());
      const username = typist.has('username') ? await typist.read('username') : undefined;
      const password = typist.has('password') ? await typist.read('password') : undefined;
      typist.spent = true;
      await loaded.default({ page, baseUrl: guarded.site.baseUrl, username, password, otp: () => typist.read('otp') });
    } catch (error) {
      throw failure(`The login script ${script} failed`, error, remedy);
    }
  });
}
