import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { onTestFinished } from 'vitest';

export const REPO = path.resolve(import.meta.dirname, '../..');

/** A new folder outside the system's temporary one, which Codex treats specially. The caller removes it. */
export function makeFolder() {
  mkdirSync(path.join(REPO, '.tmp'), { recursive: true });
  return mkdtempSync(path.join(REPO, '.tmp', 't-'));
}

export function writeFiles(dir: string, files: Record<string, string | Uint8Array>) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(path.dirname(path.join(dir, name)), { recursive: true });
    writeFileSync(path.join(dir, name), content);
  }
}

/** A folder with these files, removed when the test ends. */
export function scratch(files: Record<string, string | Uint8Array> = {}) {
  const dir = makeFolder();
  onTestFinished(() => rmSync(dir, { recursive: true, force: true, maxRetries: 3 }));
  writeFiles(dir, files);
  return dir;
}
