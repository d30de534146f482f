import { setTimeout as sleep } from 'node:timers/promises';
import type { Locator } from 'playwright';
import type { PageSession } from '../session/page-session.js';
import { despiteMotion } from './pointer.js';

/** After this long the rest of a text goes in at once, so that a slow page cannot outlast a tool call. */
const KEY_BY_KEY_MS = 30_000;
const KEYS_AT_ONCE = 10;

/** A box was clicked and stayed as it was. */
export class Unchanged extends Error {}

/** Keys may also go to what is no field, and an empty field must not hear of a change. */
export async function empty(field: Locator, timeout: number): Promise<void> {
  const hasText = (element: Element): boolean => {
    const control = element instanceof HTMLLabelElement ? element.control : element;
    return (
      !!control?.matches(':read-write') && ((control as Partial<HTMLInputElement>).value ?? control.textContent) !== ''
    );
  };
  if (await field.evaluate(hasText, undefined, { timeout })) await field.fill('', { timeout });
}

/** The time limit is for finding the field, and not for the whole text. */
export async function typeSlowly(session: PageSession, field: Locator, text: string, timeout: number): Promise<void> {
  const { keyboard } = field.page();
  const keys = Array.from(text);
  await field.pressSequentially(keys.shift() ?? '', { timeout });
  const deadline = Date.now() + KEY_BY_KEY_MS;
  while (keys.length > 0) {
    if (Date.now() > deadline) await session.ask(keyboard.insertText(keys.splice(0, keys.length - 1).join('')));
    await session.ask(keyboard.type(keys.splice(0, KEYS_AT_ONCE).join('')));
  }
}

/** Replaces what a field holds, through the clipboard. */
export async function paste(session: PageSession, field: Locator, text: string, timeout: number): Promise<void> {
  if (!(await field.isEditable({ timeout }))) throw new Error('The element is not editable.');
  await field.selectText({ timeout });
  await session.clipboard.paste(field.page(), text);
}

/** Clicks once at most. A box may show its new state only when the server has answered, or leave the page. */
export async function tick(session: PageSession, box: Locator, checked: boolean, timeout: number): Promise<void> {
  try {
    await despiteMotion(box, timeout, (options) => box.setChecked(checked, options));
  } catch (error) {
    if (!String(error).includes('did not change its state')) throw error;
    await session.host.settle(box.page());
    const deadline = Date.now() + session.options.checkMs;
    while ((await box.count()) === 1 && (await box.isChecked({ timeout })) !== checked) {
      if (Date.now() > deadline) throw new Unchanged('It was clicked, and did not change.');
      await sleep(50);
    }
  }
}
