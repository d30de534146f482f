import { readFileSync, statSync } from 'node:fs';
import { codeOf, messageOf } from '../../errors.js';
import type { Problem } from './problem.js';

/** A file's text with `\n` line ends, or why there is none. `file` is its name in messages. */
export function readText(absolute: string, file: string, maxBytes: number): string | Problem {
  const notText = {
    file,
    cause: 'This is not UTF-8 text.',
    remedy: 'Save it as UTF-8 (in Excel: "CSV UTF-8"; in PowerShell: Out-File -Encoding utf8).',
  };
  try {
    const stats = statSync(absolute);
    if (!stats.isFile()) return { file, cause: 'This is not a file.', remedy: 'Name a regular file.' };
    if (stats.size > maxBytes) {
      return { file, cause: `The file is larger than ${maxBytes / 1e6} MB.`, remedy: 'Split or shorten it.' };
    }
    const text = new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(absolute));
    return text.includes('\0')
      ? { ...notText, cause: 'This is not text: it holds NUL bytes.' }
      : text.replace(/\r+\n|\r/g, '\n');
  } catch (error) {
    if (codeOf(error) === 'ERR_ENCODING_INVALID_ENCODED_DATA') return notText;
    if (codeOf(error) === 'ENOENT') return { file, cause: 'There is no such file.', remedy: 'Check the path.' };
    return { file, cause: `The file can't be read: ${messageOf(error)}`, remedy: 'Check its permissions.' };
  }
}
