import type { Ticket } from '../../project/tickets/ticket.js';
import type { Crew } from '../crew.js';
import type { ReviewState, GateResult } from './state.js';

/** The ticket that the work must pass in a browser. */
export interface TicketGate extends Pick<Ticket, 'id' | 'title' | 'description' | 'criteria'> {
  /** The project's `.qa` folder. */
  home: string;
  /** The files and folders that decide the verdict, `home` among them. Jobs can only read them. */
  sealed: string[];
  /** Runs the ticket against the checkout as it is now. `dir` is a folder for logs. */
  run(dir: string, signal: AbortSignal): Promise<GateResult>;
}

export type Seal = Map<string, string>;

export interface ReviewOptions {
  efforts: { implementer: string; reviewer: string };
  /** `rounds` bounds both the reviews in a row that ask for changes, and the runs of the ticket that fail. */
  limits: { rounds: number };
  ticket?: TicketGate;
  fresh?: boolean;
}

export interface ReviewLoop extends ReviewOptions {
  crew: Crew;
  task: string;
  roots: string[];
  state: ReviewState;
  seal?: Seal;
  /** How many this process has taken. */
  steps: number;
  save(): void;
}
