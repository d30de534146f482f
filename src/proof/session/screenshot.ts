import type { Frame, Locator, Page } from 'playwright';
import { loadedFrames } from '../../browser/chromium/frames.js';
import type { Redactor } from '../../redact/redactor.js';
import type { Seen } from '../in-page/read.js';

export interface Framing {
  fullPage?: boolean;
  element?: Locator;
  /** A part of the whole page, in its own coordinates. */
  clip?: Seen['box'];
}

const FIELDS = 'input:not([type=hidden]),textarea';

/** Runs in the page. A mask covers only a box, and a long token often spills out of its own: how far up is one that holds it? */
function levelsUp(holders: Element[]): number[] {
  return holders.map((holder) => {
    const range = document.createRange();
    range.selectNodeContents(holder);
    const text = range.getBoundingClientRect();
    let up = 0;
    for (let element = holder; element.parentElement; element = element.parentElement, up++) {
      const box = element.getBoundingClientRect();
      // Letters stand a little out of a tight line.
      const spill = Math.max(
        box.left - text.left,
        text.right - box.right,
        box.top - text.top,
        text.bottom - box.bottom,
      );
      if (spill <= 4 || getComputedStyle(element).overflow !== 'visible') break;
    }
    return up;
  });
}

/** All the text of a frame. It comes out to be searched, so that no secret is sent into the page. */
export interface FrameText {
  /** Of its fields. A password's is null. */
  values: (string | null)[];
  lines: string[];
}

/** It takes no locator, for which Playwright would first send its large selector engine into the document. */
export function textIn(frame: Frame): Promise<FrameText> {
  return frame.evaluate((selector) => {
    const fieldsIn = (root: Document | ShadowRoot): Element[] => [
      ...root.querySelectorAll(selector),
      ...[...root.querySelectorAll('*')].flatMap(({ shadowRoot }) => (shadowRoot ? fieldsIn(shadowRoot) : [])),
    ];
    return {
      values: fieldsIn(document).map(__qa.valueToSearch),
      lines: __qa.textOf(document.documentElement).replaceAll('\u2063', '').split('\n'),
    };
  }, FIELDS);
}

/** What must be covered in a frame that has this text. */
export async function masksIn(frame: Frame, { values, lines }: FrameText, redactor: Redactor): Promise<Locator[]> {
  const isSecret = (text: string | null): boolean => text === null || redactor.redact(text) !== text;
  const fields = frame.locator(FIELDS);
  const inOrder = values.some(isSecret) ? await fields.evaluateAll((all) => all.map(__qa.valueToSearch)) : [];
  const masks = inOrder.flatMap((value, at) => (isSecret(value) ? fields.nth(at) : []));
  if (!isSecret(lines.join('\n'))) return masks;
  for (const line of new Set(lines.filter(isSecret))) {
    const spaced = Array.from(line.replace(/\s+/g, '').slice(0, 2000), (mark) =>
      mark.replace(/[^\p{L}\p{N}]/u, '.{1,2}'),
    );
    const holder = frame.getByText(new RegExp(spaced.join('\\s*'), 'i'));
    // Text that CSS or several shadow roots put together has no one element: cover the frame.
    const levels = await holder.evaluateAll(levelsUp);
    if (levels.length === 0) masks.push(frame.locator(':root'));
    masks.push(
      holder,
      ...levels.flatMap((up, at) => (up > 0 ? holder.nth(at).locator(`xpath=ancestor::*[${up}]`) : [])),
    );
  }
  return masks;
}

/** A JPEG with `mask` covered, and nothing else. */
export function capture(page: Page, mask: Locator[], { element, clip, fullPage }: Framing = {}): Promise<Buffer> {
  const options = {
    type: 'jpeg',
    quality: 70,
    scale: 'css',
    caret: 'initial',
    mask,
    maskColor: '#444',
    timeout: 10_000,
  } as const;
  return element
    ? element.screenshot(options)
    : page.screenshot({ ...options, clip, fullPage: fullPage ?? clip !== undefined });
}

/** A JPEG with password fields and known secrets covered. Throws if the page cannot be pictured. */
export async function takeScreenshot(page: Page, redactor: Redactor, framing: Framing): Promise<Buffer> {
  const masks = loadedFrames(page).map(async (frame) => masksIn(frame, await textIn(frame), redactor));
  return capture(page, (await Promise.all(masks)).flat(), framing);
}
