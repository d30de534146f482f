import type { ZodType } from 'zod';
import type { Guarded } from '../browser/guarded.js';
import type { Recorder } from '../proof/recording/recorder.js';
import type { AgentPageSession } from '../proof/session/agent-page-session.js';
import type { Redactor } from '../redact/redactor.js';
import type { StepExecutor } from '../proof/steps/executor.js';
import type { Budget } from './budget.js';
import type { UnfinishedCases } from './unfinished-cases.js';
import type { PageView } from './replies/page-view.js';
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

/** What one job is asked, and what it may do. */
export interface Assignment {
  /** None: a browser for a coding job, without checks or a verdict. */
  criteria: string[];
  /** All that the ticket says, by which a value that it states is told from one that the agent only saw. */
  ticketText?: string;
  /** The numbers of those that need a verdict. Default: all. */
  asked?: number[];
  variables: Record<string, string>;
  /** The files that may be uploaded, from `root`. */
  uploads: string[];
  root: string;
  allowEvaluate: boolean;
  /** The ticket's users, where it names any but one signed-in role. */
  roles?: string[];
  readsMail?: boolean;
  /** Given only to a ticket that tests login. Without it, no password field takes input. */
  credential?: (which: 'username' | 'password' | 'otp') => Promise<string>;
  beforeNavigation?: (url: URL) => void;
  maxToolCalls: number;
  /** Default: no limit. */
  maxSeconds?: number;
  timeouts: { actionMs: number; navigationMs: number; checkMs: number };
}

/** Everything that a tool works with. */
export interface ToolContext {
  assignment: Assignment;
  guarded: Guarded;
  redactor: Redactor;
  session: AgentPageSession;
  recorder: Recorder;
  executor: StepExecutor;
  view: PageView;
  evidence: LiveEvidence;
  budget: Budget;
  unfinished: UnfinishedCases;
  /** The job's other tools. A call throws where it fails. */
  tools: {
    /** The arguments of a tool, if the job has it. */
    inputOf(name: string): ZodType | undefined;
    call(name: string, args: unknown): Promise<{ text: string; images?: string[] }>;
  };
}
