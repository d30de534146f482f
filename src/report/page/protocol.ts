// What `qa ui` and its page say to each other.
import type { Run, Verdict } from '../../record/schema.js';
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

/** Earlier verdicts, for each ticket's criteria in order. Tuples, as a page may hold tens of thousands. */
export interface History {
  runs: { runId: string; startedAt: string }[];
  tickets: [id: string, criteria: [run: number, criterion: number, verdict: Verdict, decided: boolean][][]][];
}

export interface RunAnswer {
  history: History;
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
  /** The ticket that it tested, once that has a result. */
  ticket?: { runId: string; id: string; verdict: Verdict } | undefined;
}

export interface LogLine {
  /** Its place in the whole log. */
  at: number;
  label: string;
  text: string;
  bad: boolean;
  full?: string;
}

export interface ApiError {
  error: string;
  remedy?: string | undefined;
  /** A re-check was refused because the project now has this address, which is not the run's. */
  address?: string | undefined;
}
