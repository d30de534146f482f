// Files that any ticket may upload. They are made when asked for, so that exported specs have them too.
import { mkdtemp, rm, truncate, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import type { BrowserContext } from 'playwright';

/** In a step, it tells a sample from a project's file of the same name. */
export const SAMPLE = 'qa:';
const OVERSIZED_BYTES = 30 * 1024 * 1024;

/** A blue square of 200 pixels. */
const png = (): Buffer =>
  Buffer.from(
    'iVBORw0KGgoAAAANSUhEUgAAAMgAAADIAQMAAACXljzdAAAAA1BMVEUlY+vg9LpFAAAAHElEQVR42u3BgQAAAADDoPlTX+EAVQEAAAAAfAYUUAABxFrmKwAAAABJRU5ErkJggg==',
    'base64',
  );

function pdf(): string {
  const text = 'BT /F1 24 Tf 72 760 Td (Sample document) Tj ET';
  const objects = [
    '<< /Type /Catalog /Pages 2 0 R >>',
    '<< /Type /Pages /Kids [3 0 R] /Count 1 >>',
    '<< /Type /Page /Parent 2 0 R /MediaBox [0 0 595 842] /Contents 4 0 R /Resources << /Font << /F1 5 0 R >> >> >>',
    `<< /Length ${text.length} >>\nstream\n${text}\nendstream`,
    '<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>',
  ];
  let file = '%PDF-1.4\n';
  let index = 'xref\n0 6\n0000000000 65535 f \n';
  for (const [at, object] of objects.entries()) {
    index += `${String(file.length).padStart(10, '0')} 00000 n \n`;
    file += `${at + 1} 0 obj\n${object}\nendobj\n`;
  }
  return `${file}${index}trailer\n<< /Size 6 /Root 1 0 R >>\nstartxref\n${file.length}\n%%EOF\n`;
}

const CONTENTS = new Map<string, () => string | Buffer>([
  ['sample.png', png],
  ['sample.pdf', pdf],
  ['sample.csv', () => 'name,email,amount\nAlpha,alpha@example.test,10\nBeta,beta@example.test,20\n'],
  ['oversized.png', png],
  ['wrong-type.exe', () => 'This is no program, image or document.\n'],
]);

export const SAMPLE_NAMES = [...CONTENTS.keys()];

/** The path of a sample, which lasts as long as the context. Undefined for any other file. */
export async function samplePath(file: string, context: BrowserContext): Promise<string | undefined> {
  const name = file.slice(SAMPLE.length);
  const content = file.startsWith(SAMPLE) && CONTENTS.get(name);
  if (!content) return undefined;
  const folder = await mkdtemp(path.join(tmpdir(), 'qa-upload-'));
  context.once('close', () => void rm(folder, { recursive: true, force: true }).catch(() => undefined));
  const written = path.join(folder, name);
  await writeFile(written, content());
  // Readers ignore what follows an image's end, so only its size is wrong with it.
  if (name === 'oversized.png') await truncate(written, OVERSIZED_BYTES);
  return written;
}
