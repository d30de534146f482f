import type { Gateway } from '../gateway/gateway.js';
import type { Attempt } from '../record/schema.js';
import type { Fault, Trial } from './trial.js';

export interface Briefing {
  trial: Trial;
  gateway: Gateway;
  prompt: string;
  effort: string;
  /** The driver notes its job and token use here. */
  record: Attempt;
  signal: AbortSignal;
}

/** Puts an agent to work on a gateway. Resolves when the agent has ended, with the reason if it gave no verdict. */
export type Driver = (briefing: Briefing) => Promise<Fault | undefined>;
