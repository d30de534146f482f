import { randomBytes } from 'node:crypto';
import { existsSync, realpathSync, renameSync, rmSync, writeFileSync } from 'node:fs';

/**
 * Writes a file in one step: a reader sees the old one or the new one, never a part. write-file-atomic does not notice
 * a short write, so on a disk that fills up it puts half a file in the place of a whole one.
 */
export function replaceFile(
  file: string,
  data: string | Uint8Array,
  { mode, flush = true }: { mode?: number; flush?: boolean } = {},
): void {
  const target = existsSync(file) ? realpathSync(file) : file;
  const draft = `${target}.${randomBytes(4).toString('hex')}`;
  try {
    writeFileSync(draft, data, { mode, flush });
    renameSync(draft, target);
  } catch (error) {
    rmSync(draft, { force: true });
    // Node names no file when the write itself fails.
    if (error instanceof Error && !('path' in error)) error.message += ` '${file}'`;
    throw error;
  }
}
