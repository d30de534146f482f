import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, vi } from 'vitest';
import type { Script } from '../../fixtures/model/server.js';
import { leaseHolder } from '../../src/jobs/store/lease.js';
import { endFamily, familyOf, isAlive, type ProcessId } from '../../src/jobs/process/processes.js';
import { jobIds } from '../../src/jobs/store/store.js';
import { qa } from '../support/cli.js';
import { scriptedCodex } from '../support/codex.js';
import { scratch, writeFiles } from '../support/scratch.js';

export const git = (dir: string, ...args: string[]) => execFileSync('git', args, { cwd: dir, encoding: 'utf8' }).trim();

export const until = <T>(condition: () => T | Promise<T>) => vi.waitUntil(condition, { timeout: 60_000, interval: 25 });

export function repository(files: Record<string, string> = { 'a.txt': 'one\n' }) {
  const dir = scratch(files);
  git(dir, 'init', '-q', '-b', 'main');
  git(dir, 'config', 'user.name', 'Test');
  git(dir, 'config', 'user.email', 'test@example.test');
  git(dir, 'config', 'commit.gpgsign', 'false');
  git(dir, 'add', '-A');
  git(dir, 'commit', '-qm', 'First');
  return dir;
}

/** `qa agent` in a new repository, with a scripted model. Jobs that a failed test leaves running are ended. */
export async function agentCli(script: Script, options: { toml?: string; files?: Record<string, string> } = {}) {
  const codex = await scriptedCodex(script, options);
  const repo = repository(options.files);
  // Git must not find this project's own repository above a scratch folder.
  vi.stubEnv('GIT_CEILING_DIRECTORIES', path.dirname(repo));
  onTestFinished(() =>
    endFamily(
      jobIds()
        .flatMap((id) => leaseHolder(id) ?? [])
        .filter(({ pid }) => pid !== process.pid),
    ),
  );

  const text = (...args: string[]) => qa(['agent', ...args], { cwd: repo });
  async function json(...args: string[]) {
    const { exitCode, stdout, stderr } = await text(...args, '--json');
    return { exitCode, stderr, value: JSON.parse(stdout) };
  }
  /** Starts a job, and waits until the model has had `requests` requests in all. */
  async function started(requests: number, ...args: string[]): Promise<string> {
    const { value } = await json('run', 'Work', ...args);
    await until(() => codex.model.requests.length >= requests);
    return value.shortId;
  }
  const file = (id: string, name: string) => path.join(codex.env.QA_HOME, 'jobs', id, name);
  function editSaved(id: string, fields: object) {
    const job = JSON.parse(readFileSync(file(id, 'job.json'), 'utf8'));
    writeFiles(file(id, ''), { 'job.json': JSON.stringify({ ...job, ...fields }) });
  }
  return { ...codex, repo, text, json, started, file, editSaved };
}

/** The job's supervisor and all its descendants, once one of them has this name. */
export function processesOf(id: string, including: string) {
  return until(() => {
    const holder = leaseHolder(id);
    const family = holder ? familyOf([holder]) : [];
    return family.some(({ name }) => name === including) && family;
  });
}

export async function expectAllGone(processes: ProcessId[]) {
  await expect.poll(() => processes.filter(isAlive), { timeout: 30_000 }).toEqual([]);
}
