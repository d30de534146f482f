import { mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import { codeOf, EnvironmentError } from '../../errors.js';
import { parseJson } from '../../or-undefined.js';
import { type Job, JOB_VERSION, STATES } from '../job.js';

const ID = /^[0-9a-f]{8}$/;

export function storeDir(): string {
  const state = process.env.XDG_STATE_HOME || path.join(homedir(), '.local', 'state');
  return path.resolve(process.env.QA_HOME || path.join(state, 'qa-fanout'));
}

export function jobDir(id: string): string {
  return path.join(storeDir(), 'jobs', id);
}

/** Where a job without files works, so that no Codex config or instructions of a project apply. */
export function emptyDir(): string {
  const dir = path.join(storeDir(), 'empty');
  mkdirSync(dir, { recursive: true });
  return dir;
}

export function instructionsFile(id: string): string {
  return path.join(jobDir(id), 'instructions.md');
}

/** Each turn has its own files, so a line that a crash tore in one cannot run into the next. */
export function turnFile(
  id: string,
  turn: number,
  kind: 'prompt' | 'jsonl' | 'stderr' | 'schema' | 'pids' | 'stop' | 'full',
): string {
  return path.join(jobDir(id), `turn-${turn}.${kind}`);
}

/** A file's text, or nothing if it is not there. */
export function readIfThere(file: string): string | undefined {
  try {
    return readFileSync(file, 'utf8');
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return undefined;
    throw error;
  }
}

export function jobIds(): string[] {
  try {
    return readdirSync(path.join(storeDir(), 'jobs')).filter((name) => ID.test(name));
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return [];
    throw error;
  }
}

/** The job as last saved, or nothing. It is checked by hand: loading zod would double the time of `qa agent status`. */
export function findSaved(id: string): Job | undefined {
  const file = path.join(jobDir(id), 'job.json');
  const text = ID.test(id) ? readIfThere(file) : undefined;
  if (text === undefined) return undefined;
  const job = parseJson(text) as Partial<Job> | null | undefined;
  if (Number(job?.version) > JOB_VERSION)
    throw new EnvironmentError(`${file} was written by a newer qa-fanout.`, 'Update qa-fanout.');
  if (!job?.state || !STATES.includes(job.state) || !job.settings || !Array.isArray(job.turns))
    throw new EnvironmentError(`${file} is damaged.`, `Its logs are beside it. Delete the folder to forget the job.`);
  return job as Job;
}

export function readSaved(id: string): Job {
  const job = findSaved(id);
  if (!job) throw new EnvironmentError(`There is no job ${id}.`, '`qa agent list` shows the jobs.');
  return job;
}
