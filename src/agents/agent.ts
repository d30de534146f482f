import type { Gateway } from '../gateway/gateway.js';
import type { Project } from '../project/project.js';
import type { Ticket } from '../project/tickets/ticket.js';
import type { Usage } from '../record/schema.js';
import type { Redactor } from '../redact/redactor.js';
import type { Fault } from '../verdict/evidence.js';

export interface Briefing {
  project: Project;
  runId: string;
  ticket: Ticket;
  /** The attempt's name. */
  task: string;
  gateway: Gateway;
  prompt: string;
  model: string;
  effort: string;
  redactor: Redactor;
  signal: AbortSignal;
  /** Told of the agent's job, and again whenever it has used more tokens. */
  onJob(job: { jobId: string; usage: Usage }): void;
}

/** Works on a ticket through a gateway. Resolves when it has ended, with the reason if it gave no verdict. */
export type Agent = (briefing: Briefing) => Promise<Fault | undefined>;
