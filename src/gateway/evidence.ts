import type { MadeCheck, Transcript } from '../proof/recording/transcript.js';
import type { Finish } from '../verdict/claims.js';
import type { Conclusion } from '../verdict/evidence.js';

/** What a job has shown so far. */
export interface LiveEvidence extends Transcript {
  /** An agent knows each by its place here, counted from 1. */
  checks: MadeCheck[];
  screenshots: string[];
  scripted: boolean;
  /** The agent has been told once that a verdict is ungrounded. */
  warned: boolean;
  /** The stacks of our own errors that tool calls ran into. */
  bugs: string[];
  /** Verdicts that were accepted ahead of the rest. */
  finished?: Finish;
  conclusion?: Conclusion;
}
