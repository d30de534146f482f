import { cpSync, existsSync, lstatSync, mkdirSync, realpathSync, rmSync } from 'node:fs';
import path from 'node:path';
import { orUndefined } from '../../or-undefined.js';
import { git, headOf, repositoriesOf, repositoryOf, type Repository } from './git.js';
import type { Commit, FileChange, Job, Snapshot } from '../job.js';
import { jobDir } from '../store/store.js';

/** An uncommitted file of more bytes is hashed and not stored, so its lines are not counted. */
const LARGE = 2_000_000;

const excluding = (files: string[]): string[] => files.map((file) => `:(exclude,literal)${file}`);

/** Snapshots keep their objects in the job's folder, so measuring writes nothing to the user's repository. */
function ownObjects(id: string, repository: Repository): Record<string, string> {
  const objects = path.join(jobDir(id), 'objects');
  mkdirSync(objects, { recursive: true });
  const theirs = JSON.stringify(path.join(repository.commonDir, 'objects'));
  return { GIT_OBJECT_DIRECTORY: objects, GIT_ALTERNATE_OBJECT_DIRECTORIES: theirs };
}

/** Pathspecs that keep saved logins out of a snapshot, where the job could read them. */
function notLogins({ settings }: Job, root: string): string[] {
  const state = settings.storageState?.path;
  const inside = state && existsSync(state) ? path.relative(root, realpathSync(state)) : '..';
  return [':(exclude,glob)**/.qa/auth/**', ...(inside.startsWith('..') ? [] : [`:(exclude,literal)${inside}`])];
}

async function largeFiles(job: Job, root: string): Promise<string[]> {
  const which = ['--others', '--modified', '--exclude-standard', '--', '.', ...notLogins(job, root)];
  const names = new Set((await git(root, ['ls-files', '-z', ...which])).split('\0'));
  return [...names].filter((name) => {
    const stats = orUndefined(() => lstatSync(path.join(root, name)));
    return stats?.isFile() && stats.size > LARGE;
  });
}

async function snapshotOf(job: Job, repository: Repository): Promise<Snapshot> {
  const id = job.shortId;
  const { root, gitDir } = repository;
  const index = path.join(jobDir(id), `index-${process.pid}`);
  const env = { ...ownObjects(id, repository), GIT_INDEX_FILE: index };
  try {
    // The copy spares git from reading unchanged files. Its time tells git which entries it cannot trust.
    if (existsSync(path.join(gitDir, 'index'))) cpSync(path.join(gitDir, 'index'), index, { preserveTimestamps: true });
    const large = await largeFiles(job, root);
    const stage = (...args: string[]): Promise<string> => git(root, ['-c', 'core.splitIndex=false', ...args], env);
    const add = (): Promise<string> =>
      stage('add', '--all', '--ignore-errors', '--', '.', ...notLogins(job, root), ...excluding(large));
    // Git gives up when a file vanishes under it, and still complains after skipping one that it cannot read.
    await add()
      .catch(add)
      .catch(() => {});
    if (large.length > 0)
      await stage('update-index', '--add', '--remove', '--replace', '--info-only', '--', ...large).catch(() => {});
    return {
      root,
      head: await headOf(root),
      tree: await git(root, ['write-tree', '--missing-ok'], env),
      ...(large.length > 0 && { large }),
    };
  } finally {
    rmSync(index, { force: true });
  }
}

/** Every repository that the job can write to, as it is now. */
export async function takeSnapshots(job: Job): Promise<Snapshot[]> {
  const snapshots: Snapshot[] = [];
  for (const repository of await repositoriesOf([job.cwd, ...job.settings.addDirs]))
    snapshots.push(await snapshotOf(job, repository));
  return snapshots;
}

async function diff(id: string, before: Snapshot, after: Snapshot): Promise<FileChange[]> {
  const repository = before.tree === after.tree ? undefined : await repositoryOf(after.root);
  if (!repository) return [];
  const compare = async (format: string, ...pathspecs: string[]): Promise<string> => {
    const args = ['diff-tree', '-r', '-z', '--no-renames', format, before.tree, after.tree, '--', ...pathspecs];
    return git(after.root, args, ownObjects(id, repository));
  };
  const counted = await compare('--numstat', ...excluding([...(before.large ?? []), ...(after.large ?? [])]));
  const lines = new Map(
    [...counted.matchAll(/(\d+)\t(\d+)\t([^\0]+)\0|[^\0]+\0/g)].map(([, added, deleted, name]) => [
      name,
      { added: Number(added), deleted: Number(deleted) },
    ]),
  );
  return [...(await compare('--name-status')).matchAll(/(\w)\0([^\0]+)\0/g)].map(([, status = '', name = '']) => ({
    path: path.join(after.root, name),
    kind: ({ A: 'added', D: 'deleted' } as const)[status] ?? 'modified',
    ...(lines.get(name) ?? { added: 0, deleted: 0 }),
  }));
}

async function commitsBetween(before: Snapshot, after: Snapshot, since: string): Promise<Commit[]> {
  if (!after.head || after.head === before.head) return [];
  const range = before.head ? `${before.head}..${after.head}` : after.head;
  // Older commits came with a checkout or a merge.
  const made = `--since=@${Math.floor(Date.parse(since) / 1000)} +0000`;
  const log = await git(after.root, ['log', '--reverse', '--no-show-signature', '--format=%H %s', made, range, '--']);
  return [...log.matchAll(/^(\w+) (.*)$/gm)].map(([, sha = '', message = '']) => ({ sha, message }));
}

export interface Measurement {
  /** What changed during the latest turn. */
  turn: FileChange[];
  commits: Commit[];
  /** Each file that any turn changed, against how it was before the first turn that did. */
  total: FileChange[];
}

/** Measures the latest turn. Gives nothing when the job works in no repository. */
export async function measureChanges(job: Job): Promise<Measurement | undefined> {
  const latest = job.turns.at(-1)!;
  if (latest.before.length === 0) return undefined;
  const measurement: Measurement = { turn: [], commits: [], total: [] };
  for (const after of await takeSnapshots(job)) {
    const counted = new Set<string>();
    for (const turn of job.turns) {
      const before = turn.before.find(({ root }) => root === after.root);
      if (!before || (turn !== latest && !turn.files?.length)) continue;
      const changes = await diff(job.shortId, before, after);
      const own = new Set(turn === latest ? changes.map((change) => change.path) : turn.files);
      measurement.total.push(...changes.filter((change) => own.has(change.path) && !counted.has(change.path)));
      for (const file of own) counted.add(file);
      if (turn !== latest) continue;
      measurement.turn.push(...changes);
      measurement.commits.push(...(await commitsBetween(before, after, turn.startedAt)));
    }
  }
  return measurement;
}
