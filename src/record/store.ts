import { randomBytes } from 'node:crypto';
import { existsSync, lstatSync, mkdirSync, readdirSync, readFileSync, renameSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { codeOf, messageOf, QaError, UsageError } from '../errors.js';
import { replaceFile } from '../replace-file.js';
import { RUN_VERSION, runSchema, type Run } from './schema.js';

const RESTORE = 'Restore the file, or remove its folder and run the tickets again.';
let lastIdTime = 0;

/** Such as 20260314-091502-337-a3f8: the time in UTC, then a random part. */
export function newRunId(): string {
  lastIdTime = Math.max(Date.now(), lastIdTime + 1);
  const time = new Date(lastIdTime).toISOString().replace(/[-:Z]/g, '').replace(/[T.]/g, '-');
  return `${time}-${randomBytes(2).toString('hex')}`;
}

export function runsDir(root: string): string {
  return path.resolve(root, '.qa/runs');
}

export function runDir(root: string, runId: string): string {
  return path.join(runsDir(root), fileName(runId, 'run'));
}

export function runFile(root: string, runId: string): string {
  return path.join(runDir(root, runId), 'run.json');
}

export function recordingPath(root: string, ticketId: string): string {
  return path.resolve(root, '.qa/recordings', `${fileName(ticketId, 'ticket')}.json`);
}

/** Newest first. A folder counts once it has a run.json. */
export function listRunIds(root: string): string[] {
  if (!existsSync(runsDir(root))) return [];
  return readdirSync(runsDir(root), { withFileTypes: true })
    .filter((entry) => entry.isDirectory() && existsSync(path.join(runsDir(root), entry.name, 'run.json')))
    .map((entry) => entry.name)
    .sort()
    .reverse();
}

/** Reads a run by its id, its folder or its run.json. The default is the latest run that is not a probe. */
export function readRun(root: string, runIdOrDir?: string): Run {
  if (runIdOrDir !== undefined) return readRunFile(findRunFile(root, runIdOrDir));
  for (const runId of listRunIds(root)) {
    const run = readRunFile(runFile(root, runId));
    if (run.command !== 'probe') return run;
  }
  throw new UsageError(`There is no run of tickets in ${runsDir(root)} yet.`, 'Start one with `qa fanout`.');
}

export function findRunFile(root: string, runIdOrDir: string): string {
  const places = [runsDir(root), process.cwd(), root].map((base) => path.resolve(base, runIdOrDir));
  const file = places
    .map((place) => (path.basename(place) === 'run.json' ? place : path.join(place, 'run.json')))
    .find((candidate) => existsSync(candidate));
  if (file) return file;
  const known = listRunIds(root).slice(0, 3);
  throw new UsageError(
    `There is no run "${runIdOrDir}".`,
    `Give a run's id, or a folder that holds a run.json.${known.length > 0 ? ` The latest: ${known.join(', ')}.` : ''}`,
  );
}

export function readRunFile(file: string): Run {
  const data = readJson(file);
  const version = (data as { version?: unknown } | null)?.version;
  if (typeof version === 'number' && version > RUN_VERSION) {
    throw new UsageError(
      `${file} has format version ${version}, and this qa reads version ${RUN_VERSION}.`,
      'Update qa-fanout to read it.',
    );
  }
  const parsed = runSchema.safeParse(data);
  if (parsed.success) return parsed.data;
  const faults = parsed.error.issues.slice(0, 3).map((issue) => `${issue.path.join('.') || 'top'}: ${issue.message}`);
  throw new UsageError(`${file} is not a run record (${faults.join('; ')}).`, RESTORE);
}

/** Nothing for a damaged run, which is no reason to refuse work on another. */
export function readSoundRun(root: string, runId: string): Run | undefined {
  try {
    return readRunFile(runFile(root, runId));
  } catch (error) {
    if (error instanceof QaError) return undefined;
    throw error;
  }
}

/** The latest run with a result for the ticket. One that was stopped may have planned it and have none. */
export function latestRunWith(root: string, ticketId: string): Run {
  for (const runId of listRunIds(root)) {
    const run = readRun(root, runId);
    if (run.tickets.some(({ id }) => id === ticketId)) return run;
  }
  return readRun(root);
}

export function writeRun(root: string, run: Run): void {
  writeWhole(path.resolve(root, run.dir, 'run.json'), `${JSON.stringify(run, null, 2)}\n`);
}

/** A reader sees the old file or the new one, never a part. */
export function writeWhole(file: string, text: string): void {
  mkdirSync(path.dirname(file), { recursive: true });
  replaceFile(file, text);
}

/** Points .qa/reports, .qa/screenshots and .qa/traces at this run's. Returns those left alone as the user's own. */
export function linkLatest(root: string, run: Pick<Run, 'dir'>): string[] {
  const home = path.resolve(root, '.qa');
  const leftAlone: string[] = [];
  for (const name of ['reports', 'screenshots', 'traces']) {
    const link = path.join(home, name);
    const target = path.resolve(root, run.dir, name);
    mkdirSync(target, { recursive: true });
    if (lstatSync(link, { throwIfNoEntry: false })?.isSymbolicLink() === false) {
      leftAlone.push(`.qa/${name}`);
      continue;
    }
    const draft = `${link}.${randomBytes(4).toString('hex')}`;
    symlinkSync(path.relative(home, target), draft);
    renameSync(draft, link);
  }
  return leftAlone;
}

function readJson(file: string): unknown {
  try {
    return JSON.parse(readFileSync(file, 'utf8'));
  } catch (error) {
    if (codeOf(error) === 'ENOENT') throw new UsageError(`${file} does not exist.`, "Check the run's id or folder.");
    if (!(error instanceof SyntaxError)) throw error;
    throw new UsageError(`${file} is cut short or damaged (${messageOf(error)}).`, RESTORE);
  }
}

export function fileName(id: string, kind: string): string {
  if (/^\.{0,2}$|[/\\]/.test(id) || id.includes('\0')) {
    throw new UsageError(`"${id}" is not a ${kind}'s id.`, 'An id is a plain name, with no slash.');
  }
  return id;
}
