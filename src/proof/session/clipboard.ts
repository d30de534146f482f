import type { BrowserContext, Page } from 'playwright';
import { bounded } from '../../browser/bounded.js';
import { type Copied, type PageClipboard, pageClipboard } from '../in-page/clipboard.js';
import { inPage } from '../in-page/script.js';

declare global {
  /** Exists in the browser only, in every frame of a session. */
  var __qaClipboard: PageClipboard;
}

const BINDING = '__qaCopy';
const PASTES = /\+(Key)?v$|\+Insert$/i;
const FRAME_MS = 3000;

/** One attempt's clipboard. It starts empty, and no other attempt sees it. */
export class SessionClipboard {
  copied: Copied = {};

  async attach(context: BrowserContext): Promise<void> {
    await context.exposeBinding(BINDING, (_source, copied?: object) => {
      if (copied) this.copied = Object.fromEntries(Object.entries(copied).map(([type, text]) => [type, String(text)]));
      return this.copied;
    });
    await context.addInitScript(
      inPage(`
        if (window.__qaClipboard) return;
        Object.defineProperty(window, '__qaClipboard', { value: (${String(pageClipboard)})('${BINDING}') });
      `),
    );
  }

  /** Presses a key, which may be one that pastes. */
  async press(page: Page, key: string): Promise<void> {
    const frames = PASTES.test(key) ? page.frames() : [];
    const loads = frames.map((frame) => frame.evaluate((copied) => __qaClipboard.load(copied), this.copied));
    await Promise.all(loads.map((load) => bounded(load, FRAME_MS)));
    await page.keyboard.press(key);
  }

  /** Pastes a text where the focus is, as if it had been copied in another program. */
  paste(page: Page, text: string): Promise<void> {
    this.copied = { 'text/plain': text };
    return this.press(page, 'ControlOrMeta+v');
  }
}
