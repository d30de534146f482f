// What `qa ui` and its page say to each other.
import type { Run } from '../../record/schema.js';
import type { Status } from '../words.js';

/** `interrupted`: the record says running, but its process is gone. */
export type LiveState = Run['state'] | 'interrupted';

export interface RunSummary {
  runId: string;
  command: Run['command'];
  state: LiveState;
  startedAt: string;
  baseUrl: string;
  headline: string;
  counts: Record<Status, number>;
  open: number;
}

export interface RunList {
  reviewer: string;
  runs: RunSummary[];
  unreadable: { runId: string; error: string }[];
}

export interface RunAnswer {
  run: Run;
  state: LiveState;
}

export interface JobRow {
  id: string;
  state: string;
  intent: string;
  parent: string | undefined;
  startedAt: string;
  failureReason: string | undefined;
}

export interface ApiError {
  error: string;
  remedy?: string | undefined;
  /** A re-check was refused because the project now has this address, which is not the run's. */
  address?: string | undefined;
}
