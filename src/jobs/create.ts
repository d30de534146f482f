import { randomBytes } from 'node:crypto';
import { mkdirSync, realpathSync, rmSync, statSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { findCodex, codexHome } from '../codex/binary.js';
import { NO_USAGE } from '../codex/usage.js';
import { UsageError } from '../errors.js';
import { newTurn, unstarted } from './turn/claim.js';
import { DEFAULT_EFFORT, DEFAULT_IDLE_MS, DEFAULT_MODEL, type Job, JOB_VERSION, type JobSettings } from './job.js';
import { takeLease } from './store/lease.js';
import { instructionsFile, jobDir } from './store/store.js';
import { saveJob } from './store/save.js';
import { addWorktree, removeWorktree } from './git/worktree.js';

type Given<Setting extends keyof JobSettings> = Partial<Pick<JobSettings, Setting>>;

interface CommonSpec extends Given<'model' | 'effort' | 'config' | 'codex' | 'idleTimeoutMs' | 'timeoutMs'> {
  /** What the job is for, as `qa agent list` shows it. It is stored as given. */
  intent: string;
  cwd: string;
  parent?: string;
}

export interface CodingSpec extends CommonSpec, Given<'sandbox' | 'allowNetwork' | 'addDirs' | 'storageState'> {
  profile: 'coding';
  worktree?: boolean;
}

export interface ToolsOnlySpec extends CommonSpec {
  profile: 'tools-only';
  /** Replaces Codex's coding instructions. Keep it the same for all jobs, so that the provider can cache it. */
  instructions: string;
}

export type JobSpec = CodingSpec | ToolsOnlySpec;

export function existingFolder(dir: string): string {
  if (!statSync(dir, { throwIfNoEntry: false })?.isDirectory())
    throw new UsageError(`${path.resolve(dir)} is not a folder.`, 'Name a folder that exists.');
  return realpathSync(dir);
}

function checkOverride(override: string): string {
  if (!/^[^-=\s][^=]*=/.test(override))
    throw new UsageError(
      `The config override ${JSON.stringify(override)} is not key=value.`,
      'Write it like model_verbosity=low. It cannot begin with "-".',
    );
  return override;
}

function settingsOf(spec: JobSpec): JobSettings {
  const coding = spec.profile === 'coding' ? spec : undefined;
  return {
    profile: spec.profile,
    model: spec.model ?? DEFAULT_MODEL,
    effort: spec.effort ?? DEFAULT_EFFORT,
    config: (spec.config ?? []).map(checkOverride),
    codex: spec.codex && findCodex(spec.codex),
    codexHome: codexHome(),
    sandbox: coding ? (coding.sandbox ?? 'workspace-write') : 'read-only',
    allowNetwork: coding?.allowNetwork ?? false,
    addDirs: (coding?.addDirs ?? []).map(existingFolder),
    origin: existingFolder(spec.cwd),
    storageState: coding?.storageState,
    idleTimeoutMs: spec.idleTimeoutMs ?? DEFAULT_IDLE_MS,
    timeoutMs: spec.timeoutMs,
  };
}

function makeJobDir(): string {
  for (;;) {
    const id = randomBytes(4).toString('hex');
    if (mkdirSync(jobDir(id), { recursive: true, mode: 0o700 })) return id;
  }
}

/** Adds a job to the store as `spawning`. This process holds it until it has run or detached the first turn. */
export async function createJob(spec: JobSpec): Promise<Job> {
  const settings = settingsOf(spec);
  const shortId = makeJobDir();
  const now = new Date().toISOString();
  const job: Job = {
    version: JOB_VERSION,
    shortId,
    state: 'spawning',
    intent: spec.intent,
    cwd: settings.origin,
    createdAt: now,
    updatedAt: now,
    parentSessionID: spec.parent,
    settings,
    turns: [newTurn()],
    usage: NO_USAGE,
    commits: [],
  };
  try {
    takeLease(shortId);
    if (spec.profile === 'tools-only') writeFileSync(instructionsFile(shortId), spec.instructions);
    else if (spec.worktree) Object.assign(job, await addWorktree(shortId, job.cwd));
    saveJob(job);
  } catch (error) {
    rmSync(jobDir(shortId), { recursive: true, force: true });
    if (job.worktree) await removeWorktree(job.worktree);
    throw error;
  }
  unstarted.add(shortId);
  return job;
}
