import { createHash } from 'node:crypto';
import { constants, cpSync, createReadStream, existsSync, mkdirSync, readlinkSync, rmSync } from 'node:fs';
import { lstat } from 'node:fs/promises';
import path from 'node:path';
import * as z from 'zod';
import { codeOf, UsageError } from '../errors.js';
import { git, headOf, repositoryOf, tryGit } from '../jobs/git/git.js';
import { ignoredFiles } from './ignored-files.js';

/** Checkouts at one moment. Git has the clean files, so only the others are hashed and copied. */
export const baselineSchema = z.object({
  repositories: z.array(z.object({ root: z.string(), head: z.string().optional() })),
  /** By absolute path. A deleted file has no copy. */
  dirty: z.record(z.string(), z.object({ hash: z.string(), copy: z.string().optional() })),
  /** Copies of files such as `.env`, which git ignores and so could not bring back. */
  ignored: z.record(z.string(), z.object({ hash: z.string(), copy: z.string() })).optional(),
});
export type Baseline = z.infer<typeof baselineSchema>;

const ABSENT = 'absent';

/** The repositories that hold these folders. Without one, changes could be neither measured nor saved. */
export async function rootsOf(dirs: string[]): Promise<string[]> {
  const roots = new Set<string>();
  for (const dir of new Set(dirs)) {
    const repository = await repositoryOf(dir);
    if (!repository)
      throw new UsageError(
        `${dir} is not in a git repository.`,
        'A team needs git to see what changed: run `git init`.',
      );
    roots.add(repository.root);
  }
  return [...roots];
}

export async function hashOf(file: string): Promise<string> {
  const stats = await lstat(file).catch(() => undefined);
  if (stats?.isSymbolicLink()) return `link ${readlinkSync(file)}`;
  if (!stats?.isFile()) return ABSENT;
  const hash = createHash('sha256');
  for await (const chunk of createReadStream(file)) hash.update(chunk as Buffer);
  return `${stats.mode & 0o100} ${hash.digest('hex')}`;
}

/** Modified, deleted and untracked files, those of submodules too. Logins are never among them. */
async function dirtyFiles(root: string): Promise<string[]> {
  const args = ['status', '--porcelain', '-z', '--no-renames', '--untracked-files=all', '--ignore-submodules=none'];
  const files: string[] = [];
  for (const line of (await git(root, args)).split('\0').filter(Boolean)) {
    const file = path.resolve(root, line.slice(3));
    if (existsSync(path.join(file, '.git'))) files.push(...(await dirtyFiles(file)));
    else if (!file.includes('/.qa/auth/')) files.push(file);
  }
  return files;
}

function copy(from: string, to: string): void {
  rmSync(to, { force: true });
  cpSync(from, to, { verbatimSymlinks: true, mode: constants.COPYFILE_FICLONE });
}

/** Where a file goes in a folder of copies: under its own path, and for a further repository under a numbered folder. */
function placeIn(folder: string, { repositories }: Baseline, file: string): string {
  const index = repositories.findIndex(({ root }) => file.startsWith(root + path.sep));
  const { root } = repositories[index]!;
  return path.join(index === 0 ? folder : `${folder}-${index + 1}-${path.basename(root)}`, path.relative(root, file));
}

/** Notes how the repositories are now, and copies what is not committed into `folder`, if one is given. */
export async function takeBaseline(roots: string[], folder?: string): Promise<Baseline> {
  const baseline: Baseline = { repositories: [], dirty: {} };
  for (const root of roots) {
    baseline.repositories.push({ root, head: await headOf(root) });
    for (const file of await dirtyFiles(root)) {
      const hash = await hashOf(file);
      const place = folder && hash !== ABSENT ? placeIn(folder, baseline, file) : undefined;
      if (place) copy(file, place);
      baseline.dirty[file] = { hash, copy: place };
    }
  }
  return baseline;
}

/** Adds copies of the files that git ignores. They are no task's changes, and are only kept from being lost. */
export async function keepIgnored(baseline: Baseline, folder: string): Promise<void> {
  // They often hold secrets.
  mkdirSync(path.dirname(folder), { recursive: true, mode: 0o700 });
  baseline.ignored = {};
  for (const { root } of baseline.repositories) {
    for (const file of await ignoredFiles(root)) {
      const place = placeIn(folder, baseline, file);
      try {
        copy(file, place);
      } catch (error) {
        // Such as a log that a container wrote as another user, or has just removed.
        if (codeOf(error) === 'EACCES' || codeOf(error) === 'ENOENT') continue;
        throw error;
      }
      baseline.ignored[file] = { hash: await hashOf(place), copy: place };
    }
  }
}

/** The ignored files that have changed since `keepIgnored`. Once the work `isOver`, the copies of the others go. */
export async function lostIgnored(
  { ignored = {} }: Baseline,
  { isOver = true } = {},
): Promise<{ path: string; copy: string; wiped: boolean }[]> {
  const lost = [];
  for (const [file, before] of Object.entries(ignored)) {
    const hash = await hashOf(file);
    if (hash === before.hash && isOver) rmSync(before.copy, { force: true });
    if (hash !== before.hash && existsSync(before.copy))
      lost.push({ path: file, copy: before.copy, wiped: hash === ABSENT });
  }
  return lost;
}

export interface Change {
  path: string;
  /** It had uncommitted changes, and now is gone or as committed. */
  wiped: boolean;
}

export async function changesSince({ repositories, dirty }: Baseline): Promise<Change[]> {
  const now = new Set<string>();
  for (const { root, head } of repositories) {
    for (const file of await dirtyFiles(root)) now.add(file);
    // The user may commit while a team works.
    const committed = head && (await tryGit(root, ['diff', '--name-only', '-z', '--no-renames', head, 'HEAD', '--']));
    for (const name of committed?.split('\0').filter(Boolean) ?? []) now.add(path.join(root, name));
  }
  const changes: Change[] = [];
  for (const file of [...new Set([...now, ...Object.keys(dirty)])].sort()) {
    const hash = await hashOf(file);
    const before = dirty[file];
    if (hash !== before?.hash)
      changes.push({
        path: file,
        wiped: before !== undefined && before.hash !== ABSENT && (hash === ABSENT || !now.has(file)),
      });
  }
  return changes;
}

/** Copies a file as the baseline had it into `folder`, and says whether there had been one. The checkout is not touched. */
export async function keepEarlier(baseline: Baseline, file: string, folder: string): Promise<boolean> {
  const place = placeIn(folder, baseline, file);
  const before = baseline.dirty[file];
  if (before?.copy) copy(before.copy, place);
  if (before) return before.copy !== undefined;
  // From the nearest folder that is left, so that a submodule answers for its own files.
  let near = path.dirname(file);
  while (!existsSync(near)) near = path.dirname(near);
  const root = (await repositoryOf(near))?.root ?? near;
  const name = path.relative(root, file);
  const prefix = place.slice(0, -name.length);
  return (await tryGit(root, ['checkout-index', '--force', `--prefix=${prefix}`, '--', name])) !== undefined;
}
