// All that a verdict may rest on. Nothing here changes once an attempt has returned it.
import type { ResolvedEmulation } from '../browser/chromium/emulation.js';
import type { BrowserEvent } from '../browser/guarded.js';
import type { Entry } from '../proof/recording/entry.js';
import type { Recording } from '../proof/recording/file.js';
import type { Transcript } from '../proof/recording/transcript.js';
import type { Attempt, CriterionResult, Verdict } from '../record/schema.js';

export type Fault = NonNullable<Attempt['fault']>;

/** An agent's verdict on one criterion, as `qa_finish` accepted it. */
export interface Claim {
  criterion: number;
  verdict: 'pass' | 'fail' | 'blocked';
  note: string;
  /** Why a verdict was turned into `blocked`. */
  interference?: Fault;
  judged?: { screenshot: string; reason: string };
  notLiteral?: string;
  reading?: string;
  untried?: string;
  unchanged?: string;
  ungrounded?: string;
}

export interface Conclusion {
  summary: string;
  undone?: boolean;
  claims: Claim[];
}

/** Have an agent test some criteria, by number. */
export interface AgentPlan {
  kind: 'agent' | 'second';
  criteria: number[];
  /** The checks of a recording that needs repair. */
  recorded?: { criterion: number; check: string }[];
}

/** Take steps and checks again with no model: a recording's, or those of the attempt that `of` names. */
export interface ReplayPlan {
  kind: 'recording' | 'replay';
  criteria: number[];
  entries: readonly Entry[];
  emulation: ResolvedEmulation;
  of?: string;
}

export type AttemptPlan = AgentPlan | ReplayPlan;

/** What an actor did and saw. */
export interface ActorResult extends Transcript {
  conclusion?: Conclusion;
  screenshots: readonly string[];
  /** The agent ran its own script in the page. */
  scripted: boolean;
  /** Why an agent gave no verdict. In an attempt's result: why nothing in it counts. */
  fault?: Fault;
}

export interface AttemptResult extends Readonly<ActorResult> {
  readonly plan: AttemptPlan;
  readonly task: string;
  readonly emulation: ResolvedEmulation;
  readonly events: readonly BrowserEvent[];
}

/** A ticket as the last run that tested it left it. */
export interface Past {
  runId: string;
  verdict: Verdict;
  fingerprint: string;
  criteria: (Pick<CriterionResult, 'text' | 'verdict' | 'proof'> & {
    decision?: CriterionResult['decisions'][number];
  })[];
}

export interface TicketEvidence {
  readonly id: string;
  readonly criteria: readonly string[];
  readonly fingerprint: string;
  readonly expect?: 'pass' | 'fail' | ('pass' | 'fail')[];
  /** `prefer`: replay first, and ask an agent about the rest. `only`: never a model. */
  readonly recordings: 'prefer' | 'ignore' | 'only';
  readonly verify: boolean;
  /** The recording that was made for the ticket's present text. */
  readonly recording?: Recording;
  /** Why a criterion that no attempt tested is blocked, where that is known beforehand. */
  readonly obstacle?: Fault;
  readonly past?: Past;
  /** The last try of each attempt, in order. */
  readonly attempts: readonly AttemptResult[];
  /** It may change data only once, so one agent has to test all of it. */
  readonly writesOnce?: boolean;
  /** Why no further attempt is safe, if none is. */
  readonly notRepeated?: string;
}
