import type { BrowserContext, Page } from 'playwright';
import { loadedFrames } from '../../browser/chromium/frames.js';

const UNIT_MS: Record<string, number> = { s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000, w: 604_800_000 };
const AMOUNT = /(\d{1,7}) ?(s(?:ec(?:ond)?s?)?|m(?:in(?:ute)?s?)?|h(?:ours?)?|d(?:ays?)?|w(?:eeks?)?)(?![a-z]) ?/g;
const MOMENT = /^\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:\d\d)?)?$/;

/** The milliseconds in a text such as "+7d" or "-1h 30m". */
function spanOf(text: string): number | undefined {
  const amounts = [...text.matchAll(AMOUNT)];
  const sign = text.replace(AMOUNT, '').trim();
  if (amounts.length === 0 || (sign !== '+' && sign !== '-')) return undefined;
  return amounts.reduce((sum, [, count, unit]) => sum + Number(sign + count) * UNIT_MS[unit![0]!]!, 0);
}

/** The time that one context's pages see. It keeps running from wherever it is put. */
export class Clock {
  #offset = 0;
  #script: { dispose(): Promise<void> } | undefined;

  constructor(private readonly context: BrowserContext) {}

  async set(now: string, page: Page): Promise<void> {
    const span = spanOf(now);
    if (span !== undefined) return this.#move(this.#offset + span);
    // The page reads it, so that a time without a zone is in the page's zone.
    const local = now.length === 10 ? `${now}T00:00` : now.replace(' ', 'T');
    const time = MOMENT.test(now) ? await page.evaluate((text) => Date.parse(text), local) : NaN;
    if (Number.isNaN(time))
      throw new Error('now is a span such as "+7d" or "+90m", or a time such as 2030-01-31T09:00.');
    return this.#move(time - Date.now());
  }

  async reset(): Promise<void> {
    if (this.#script) await this.#move(0, 0);
  }

  async #move(offset: number, skipped = offset - this.#offset): Promise<void> {
    this.#offset = offset;
    await this.#script?.dispose();
    this.#script = offset === 0 ? undefined : await this.context.addInitScript(`window.__qaMoveClock?.(${offset})`);
    const frames = this.context.pages().flatMap(loadedFrames);
    // A frame that is being replaced gets the time from the script above.
    await Promise.allSettled(frames.map((frame) => frame.evaluate(`window.__qaMoveClock?.(${offset}, ${skipped})`)));
  }
}
