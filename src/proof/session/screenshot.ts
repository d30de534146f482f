import { mkdir, writeFile } from 'node:fs/promises';
import path from 'node:path';
import type { Frame, Locator, Page } from 'playwright';
import type { Redactor } from '../../redact/redactor.js';
import type { Seen } from '../in-page/read.js';

export interface Framing {
  fullPage?: boolean;
  element?: Locator;
  /** A part of the whole page, in its own coordinates. */
  clip?: Seen['box'];
}

const FIELDS = 'input:not([type=hidden]),textarea';

/** What must be covered in a frame. Texts come out to be searched, so that no secret is sent into the page. */
async function masksIn(frame: Frame, redactor: Redactor): Promise<Locator[]> {
  const isSecret = (text: string): boolean => redactor.redact(text) !== text;
  const fields = frame.locator(FIELDS);
  const { values, lines } = await fields.evaluateAll((all: HTMLInputElement[]) => ({
    values: all.map((field) => (field.type === 'password' || /password/.test(field.autocomplete) ? null : field.value)),
    lines: __qa.textOf(document.documentElement).replaceAll('\u2063', '').split('\n'),
  }));
  const masks = values.flatMap((value, at) => (value === null || isSecret(value) ? fields.nth(at) : []));
  if (!isSecret(lines.join('\n'))) return masks;
  for (const line of new Set(lines.filter(isSecret))) {
    const spaced = Array.from(line.replace(/\s+/g, '').slice(0, 2000), (mark) =>
      mark.replace(/[^\p{L}\p{N}]/u, '.{1,2}'),
    );
    const holder = frame.getByText(new RegExp(spaced.join('\\s*'), 'i'));
    // Text that CSS or several shadow roots put together has no one element: cover the frame.
    masks.push((await holder.count()) > 0 ? holder : frame.locator(':root'));
  }
  return masks;
}

/** Writes a JPEG with password fields and known secrets covered. Throws if the page cannot be pictured. */
export async function takeScreenshot(
  page: Page,
  redactor: Redactor,
  nextPath: () => string,
  framing: Framing,
): Promise<string> {
  const frames = page.frames().filter((frame) => frame.url() !== '');
  const mask = (await Promise.all(frames.map((frame) => masksIn(frame, redactor)))).flat();
  const options = {
    type: 'jpeg',
    quality: 70,
    scale: 'css',
    caret: 'initial',
    mask,
    maskColor: '#444',
    timeout: 10_000,
  } as const;
  const { element, clip, fullPage } = framing;
  const image = await (element
    ? element.screenshot(options)
    : page.screenshot({ ...options, clip, fullPage: fullPage ?? clip !== undefined }));
  const file = nextPath();
  await mkdir(path.dirname(file), { recursive: true });
  await writeFile(file, image);
  return file;
}
