import { lstat, readdir } from 'node:fs/promises';
import path from 'node:path';
import { git } from '../jobs/git/git.js';

const LIMITS = { bytes: 2_000_000, files: 2000, total: 100_000_000, entries: 20_000 };
/** An install or a build makes these again. qa's own folder holds logins. */
const LEFT_OUT =
  /^(\.qa|\.git|node_modules|vendor|\.?venv|dist|build|target|coverage|__pycache__|\.(next|nuxt|svelte-kit|turbo|gradle|tox|\w*cache))$/;

/** The small files that git ignores: those that lie among tracked ones first, then those in ignored folders, level by level. */
export async function ignoredFiles(root: string): Promise<string[]> {
  const listed = await git(root, ['ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory']);
  const names = listed.split('\0').filter((name) => name !== '' && !/(^|\/)\.qa\//.test(name));
  names.sort((one, other) => one.split('/').length - other.split('/').length);
  const queue = new Set(names.map((name) => path.resolve(root, name)));
  const files: string[] = [];
  let total = 0;
  for (const file of queue) {
    const stats = await lstat(file).catch(() => undefined);
    if (stats?.isDirectory() && !LEFT_OUT.test(path.basename(file)) && queue.size < LIMITS.entries)
      for (const name of await readdir(file).catch(() => [])) queue.add(path.join(file, name));
    if (!stats?.isFile() || stats.size > LIMITS.bytes) continue;
    if ((total += stats.size) > LIMITS.total || files.push(file) === LIMITS.files) break;
  }
  return files;
}
