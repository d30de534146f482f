import { existsSync, mkdirSync, realpathSync } from 'node:fs';
import path from 'node:path';
import type { CodingAccess } from '../../codex/arguments.js';
import { orUndefined } from '../../or-undefined.js';
import { repositoriesOf, tryGit } from '../git/git.js';
import type { Job } from '../job.js';
import { jobDir } from '../store/store.js';

function ancestorsOf(dir: string): string[] {
  return path.dirname(dir) === dir ? [dir] : [dir, ...ancestorsOf(path.dirname(dir))];
}

/** The `.qa/auth` folders above these folders, and anywhere in their repositories. */
async function loginFolders(dirs: string[]): Promise<string[]> {
  const projects = dirs.flatMap(ancestorsOf).map((dir) => path.join(dir, '.qa'));
  for (const { root } of await repositoriesOf(dirs)) {
    const listing = ['ls-files', '-z', '--cached', '--others', '--exclude-standard', '--', ':(glob)**/.qa/**'];
    for (const file of (await tryGit(root, listing))?.split('\0') ?? [])
      projects.push(path.join(root, /^(.*\/)?\.qa(?=\/)/.exec(file)?.[0] ?? '.qa'));
  }
  return [...new Set(projects)].filter(existsSync).flatMap((project) => {
    const folder = path.join(project, 'auth');
    // A login may be captured while the turn runs, and only a folder that exists can be denied cleanly.
    orUndefined(() => mkdirSync(folder, { recursive: true, mode: 0o700 }));
    return orUndefined(() => realpathSync(folder)) ?? [];
  });
}

/** What a coding job may touch beyond its own folder, and what it may not. */
export async function sandboxPaths(job: Job): Promise<CodingAccess['paths']> {
  const { sandbox, addDirs, origin, storageState, codexHome } = job.settings;
  // This also puts the job's id on the command line of each of its sandboxes, by which a stray one is found.
  const paths: CodingAccess['paths'] = { [jobDir(job.shortId)]: 'read' };
  if (sandbox === 'workspace-write') {
    for (const dir of addDirs) paths[dir] = 'write';
    for (const { gitDir, commonDir } of await repositoriesOf([job.cwd, ...addDirs])) {
      paths[commonDir] = paths[gitDir] = 'write';
      // Hooks and config name programs that git would later run outside the sandbox.
      const guarded = ['hooks', 'config', 'config.worktree', 'commondir'];
      for (const file of guarded.flatMap((name) => [path.join(commonDir, name), path.join(gitDir, name)]))
        if (existsSync(file)) paths[file] = 'read';
    }
  }
  const folders = await loginFolders([job.cwd, origin, ...addDirs]);
  const files = [storageState?.path ?? [], path.join(codexHome, 'auth.json')]
    .flat()
    .filter(existsSync)
    .map((file) => realpathSync(file))
    .filter((file) => !folders.some((folder) => file.startsWith(folder + path.sep)));
  for (const denied of [...folders, ...files]) paths[denied] = 'deny';
  return paths;
}
