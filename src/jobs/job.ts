import type { Sandbox } from '../codex/arguments.js';
import type { CodexFault } from '../codex/faults.js';
import type { Usage } from '../codex/usage.js';
import type { Report } from './report.js';

export const JOB_VERSION = 1;
export const DEFAULT_MODEL = 'gpt-6.2-sol';
export const DEFAULT_EFFORT = 'high';
export const DEFAULT_IDLE_MS = 30 * 60_000;

export const STATES = ['spawning', 'running', 'done', 'failed', 'stopped', 'takenOver'] as const;
export type State = (typeof STATES)[number];

export type Ending =
  | 'completed'
  /** By `qa agent stop`, or by the caller's signal. */
  | 'stopped'
  /** Codex wrote events, then made no progress for the idle timeout. */
  | 'stalled'
  /** Codex wrote no event within the idle timeout. */
  | 'silent'
  | 'timeout'
  /** Codex or the supervisor died. */
  | 'crashed'
  /** Codex did not start, or reported an error such as an outage of the model. */
  | 'failed';

/** What every turn passes to Codex again. */
export interface JobSettings {
  /** `tools-only` has nothing but the browser that its caller serves. */
  profile: 'coding' | 'tools-only';
  model: string;
  effort: string;
  /** `key=value` overrides for Codex, applied last. */
  config: string[];
  /** Another Codex executable. QA_CODEX goes before it. */
  codex?: string;
  codexHome: string;
  sandbox: Sandbox;
  allowNetwork: boolean;
  addDirs: string[];
  /** Where the job was started. It differs from `cwd` for a job in a worktree. */
  origin: string;
  storageState?: { path: string; allowChanges: boolean };
  idleTimeoutMs: number;
  timeoutMs?: number;
}

export interface FileChange {
  /** Absolute. */
  path: string;
  kind: 'added' | 'modified' | 'deleted';
  /** Lines. A binary file has none. */
  added: number;
  deleted: number;
}

export interface Commit {
  sha: string;
  message: string;
}

/** Where the report and git disagree. Paths are relative to the job's folder. */
export interface Mismatches {
  filesNotChanged: string[];
  filesNotReported: string[];
  commitsNotMade: string[];
  commitsNotReported: string[];
}

/** A repository at one moment: its HEAD, and a tree of everything that is not ignored. */
export interface Snapshot {
  root: string;
  head?: string;
  tree: string;
  /** Uncommitted files of which the tree has only the hash, from the root. */
  large?: string[];
}

export interface TurnRecord {
  startedAt: string;
  /** Whether the last message was asked to be the standard report. */
  wantsReport: boolean;
  before: Snapshot[];
  ending?: Ending;
  reason?: string;
  seconds?: number;
  /** The files that changed during the turn. */
  files?: string[];
}

/** The contents of `job.json`. Only the holder of the job's lease writes it. */
export interface Job {
  version: typeof JOB_VERSION;
  shortId: string;
  state: State;
  intent: string;
  cwd: string;
  createdAt: string;
  updatedAt: string;
  settings: JobSettings;
  turns: TurnRecord[];
  usage: Usage;
  /** Whether the turn's supervisor is a process of its own, and not a fan-out or team with other work to do. */
  detached?: boolean;
  codexThreadID?: string;
  parentSessionID?: string;
  worktree?: { path: string; branch: string; repository: string; base: string };
  /** What all turns together changed. Absent outside a repository. */
  changes?: FileChange[];
  commits: Commit[];
  failureReason?: string;
  fault?: CodexFault;
  report?: Report;
  mismatches?: Mismatches;
  rawLastMessage?: string;
}

export function isActive(job: Job): boolean {
  return job.state === 'spawning' || job.state === 'running';
}
