// All that a verdict may rest on. Nothing here changes once an attempt has returned it.
import type { ResolvedEmulation } from '../browser/chromium/emulation.js';
import type { BrowserEvent } from '../browser/guarded.js';
import type { Entry } from '../proof/recording/entry.js';
import type { Recording } from '../proof/recording/file.js';
import type { Transcript } from '../proof/recording/transcript.js';
import type { Attempt, Opinion, Past } from '../record/schema.js';

export type Fault = NonNullable<Attempt['fault']>;

type Caveat = 'judged' | 'notLiteral' | 'reading' | 'untried' | 'unchanged' | 'ungrounded';

/** An agent's verdict on one criterion, as `qa_finish` accepted it. */
export interface Claim extends Pick<Opinion, 'verdict' | 'note' | Caveat> {
  criterion: number;
  /** Why a verdict was turned into `blocked`. */
  interference?: Fault;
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
