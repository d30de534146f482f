import type { Check } from '../proof/check.js';
import type { Entry } from '../proof/journal.js';
import type { Recorder } from '../proof/recorder.js';
import type { Interference } from './interference.js';

export interface MadeCheck {
  /** Counts from 1 over the whole job. */
  id: number;
  check: Check;
  result: Awaited<ReturnType<Recorder['check']>>['result'];
  afterSteps: number;
  /** The agent had run its own script by then. */
  scripted: boolean;
  /** Something other than the app may have caused the result. */
  interference?: Interference;
  withdrawn?: string;
}

/** The agent's verdict on one criterion, as accepted. */
export interface Claim {
  verdict: 'pass' | 'fail' | 'blocked';
  note: string;
  /** Why a verdict was turned into `blocked`. */
  interference?: Interference;
  judged?: { screenshot: string; reason: string };
  notLiteral?: string;
  ungrounded?: string;
}

export interface Conclusion {
  summary: string;
  undone?: boolean;
  /** One for each criterion, in order. */
  claims: Claim[];
}

/** What a job has shown so far. */
export interface Evidence {
  entries: readonly Entry[];
  checks: MadeCheck[];
  screenshots: string[];
  scripted: boolean;
  /** Where the context's log stood when the job began, when its page was opened, and at its last step. */
  marks: { start: number; page: number; step: number };
  /** The agent has been told once that a verdict is ungrounded. */
  warned: boolean;
  conclusion?: Conclusion;
}

/** The steps and checks to replay: all but the checks that were withdrawn or proved nothing. */
export function replayableEntries({ entries, checks }: Evidence): Entry[] {
  const dropped = new Set(
    checks
      .filter((made) => made.withdrawn !== undefined || made.interference || made.result.outcome === 'unknown')
      .map((made) => made.check),
  );
  return entries.filter((entry) => !('check' in entry && dropped.has(entry.check)));
}
