import { existsSync, mkdirSync, realpathSync } from 'node:fs';
import path from 'node:path';
import { EnvironmentError, UsageError } from '../../errors.js';
import { git, headOf, repositoryOf, tryGit } from './git.js';
import type { Job } from '../job.js';
import { storeDir } from '../store/store.js';

type Worktree = NonNullable<Job['worktree']>;

/** Checks out HEAD on a new branch, and gives the folder in it that matches `dir`. */
export async function addWorktree(id: string, dir: string): Promise<{ worktree: Worktree; cwd: string }> {
  const repository = await repositoryOf(dir);
  if (!repository)
    throw new UsageError(`A worktree needs a git repository, and ${dir} is in none.`, 'Leave out --worktree.');
  const base = await headOf(dir);
  if (!base) throw new UsageError(`A worktree needs a commit, and ${repository.root} has none.`, 'Commit first.');

  const folder = path.join(realpathSync(storeDir()), 'worktrees', id);
  const worktree = { path: folder, branch: `subagent/${id}`, repository: repository.root, base };
  await git(dir, ['worktree', 'add', '--quiet', '-b', worktree.branch, folder, base]);
  const cwd = path.join(folder, path.relative(repository.root, dir));
  mkdirSync(cwd, { recursive: true });
  return { worktree, cwd };
}

async function assertNothingUnsaved(folder: string): Promise<void> {
  const refusal = (what: string, files: string, remedy: string): EnvironmentError =>
    new EnvironmentError(`The worktree ${folder} has ${what}:\n${files.split('\n').slice(0, 10).join('\n')}`, remedy);
  const dirty = await git(folder, ['status', '--porcelain', '--untracked-files=normal', '--ignore-submodules=none']);
  if (dirty) throw refusal('uncommitted changes', dirty, 'Commit them, or discard them with --force.');
  const which = ['--others', '--ignored', '--exclude-standard', '--directory', '--no-empty-directory'];
  const ignored = await git(folder, ['ls-files', ...which]);
  if (ignored)
    throw refusal('files that git ignores', ignored, 'Move out what you need, then discard the rest with --force.');
}

/** Removes a worktree, and its branch if nothing is lost by that. Gives the branches that stay. */
export async function removeWorktree(worktree: Worktree, { force = false } = {}): Promise<string[]> {
  const { path: folder, branch, repository } = worktree;
  const kept: string[] = [];
  if (existsSync(folder)) {
    if (!(await repositoryOf(folder)) || !existsSync(repository))
      throw new EnvironmentError(
        `The repository of the worktree ${folder} is no longer at ${repository}.`,
        'Save what you need from the worktree, delete it, and try again.',
      );
    if (!force) await assertNothingUnsaved(folder);
    // Commits on a detached HEAD would go with the worktree.
    if (await git(folder, ['rev-list', '-1', 'HEAD', '--not', '--branches', '--tags', '--remotes'])) {
      kept.push(`${branch}-detached`);
      await git(folder, ['branch', `${branch}-detached`, 'HEAD']);
    }
    await git(repository, ['worktree', 'remove', '--force', folder]);
  } else await tryGit(repository, ['worktree', 'remove', '--force', folder]);

  const others = [`--exclude=${branch}*`, '--branches', '--tags', '--remotes'];
  const unique = await tryGit(repository, ['rev-list', '-1', `refs/heads/${branch}`, '--not', ...others]);
  if (unique) kept.unshift(branch);
  else if (unique === '') await tryGit(repository, ['branch', '-D', branch]);
  return kept;
}
