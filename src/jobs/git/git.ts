import { execFile } from 'node:child_process';
import { EnvironmentError } from '../../errors.js';

/** Variables that a git hook exports, and that would point every command at the hook's repository. */
export const GIT_LOCATION_VARIABLES = ['GIT_DIR', 'GIT_WORK_TREE', 'GIT_INDEX_FILE', 'GIT_COMMON_DIR', 'GIT_PREFIX'];

/** Runs git in `dir` and gives its output less the last line end. */
export function git(dir: string, args: string[], variables: Record<string, string> = {}): Promise<string> {
  const unset = Object.fromEntries(GIT_LOCATION_VARIABLES.map((name) => [name, undefined]));
  const env = { ...process.env, ...unset, GIT_OPTIONAL_LOCKS: '0', ...variables };
  return new Promise((resolve, reject) => {
    const all = ['-C', dir, '-c', 'core.fsmonitor=false', ...args];
    execFile('git', all, { env, maxBuffer: Infinity }, (error, stdout, stderr) => {
      if (error) reject(new EnvironmentError(`git ${args[0]} failed in ${dir}: ${stderr.trim() || error.message}`));
      else resolve(stdout.replace(/\n$/, ''));
    });
  });
}

/** For questions that git answers by failing. */
export function tryGit(dir: string, args: string[]): Promise<string | undefined> {
  return git(dir, args).catch(() => undefined);
}

/** Nothing in a repository without a commit. */
export function headOf(dir: string): Promise<string | undefined> {
  return tryGit(dir, ['rev-parse', '--verify', '--quiet', 'HEAD']);
}

export interface Repository {
  root: string;
  /** This checkout's own folder: `.git`, or `.git/worktrees/<name>`. */
  gitDir: string;
  commonDir: string;
}

export async function repositoryOf(dir: string): Promise<Repository | undefined> {
  const wanted = ['--path-format=absolute', '--show-toplevel', '--git-dir', '--git-common-dir'];
  const [root, gitDir, commonDir] = (await tryGit(dir, ['rev-parse', ...wanted]))?.split('\n') ?? [];
  return root && gitDir && commonDir ? { root, gitDir, commonDir } : undefined;
}

/** The repositories that hold these folders, each once. */
export async function repositoriesOf(dirs: string[]): Promise<Repository[]> {
  const found = (await Promise.all(dirs.map(repositoryOf))).filter((repository) => repository !== undefined);
  return [...new Map(found.map((repository) => [repository.root, repository])).values()];
}
