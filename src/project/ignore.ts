import { appendFileSync, existsSync, mkdirSync, readFileSync } from 'node:fs';
import path from 'node:path';

// The last three are links, which a pattern that ends in a slash would not match.
const IGNORED = ['/auth/', '/runs/', '/locks/', '/reports', '/screenshots', '/traces'];

function isCovered(pattern: string, lines: string[]): boolean {
  const name = pattern.replaceAll('/', '');
  const spellings = [name, `/${name}`, ...(pattern.endsWith('/') ? [`${name}/`, pattern] : [])];
  // Git lets the last matching line decide.
  const last = lines.findLast((line) => spellings.includes(line.replace(/^!/, '')));
  return last !== undefined && !last.startsWith('!');
}

/** Keeps logins and run output out of git, adding to `.qa/.gitignore` only what it lacks. */
export function ensureIgnored(root: string): void {
  const file = path.join(root, '.qa', '.gitignore');
  const present = existsSync(file) ? readFileSync(file, 'utf8') : '';
  const lines = present.split('\n').map((line) => line.trimEnd());
  const missing = IGNORED.filter((pattern) => !isCovered(pattern, lines));
  if (missing.length === 0) return;
  mkdirSync(path.dirname(file), { recursive: true });
  appendFileSync(file, `${present === '' || present.endsWith('\n') ? '' : '\n'}${missing.join('\n')}\n`);
}
