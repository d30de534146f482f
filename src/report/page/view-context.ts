import type { Run, TicketResult } from '../../record/schema.js';
import { encodePath, pathInRun } from '../triage.js';
import { href } from './address.js';
import type { History } from './protocol.js';

/** What a person can do under `qa ui`, and not in report.html. A criterion's number counts from 1. */
export interface Actions {
  decide(action: 'confirm' | 'overturn' | 'accept', ticket: TicketResult, number: number): void;
  recheck(ticket: TicketResult): void;
  isRechecking(ticket: TicketResult): boolean;
}

/** The run on show, and how it is being shown. */
export interface ViewContext {
  run: Run;
  history?: History | undefined;
  /** Served by `qa ui`. */
  live: boolean;
  /** Missing where the run cannot be changed. */
  actions?: Actions | undefined;
}

/** The link to a file of the run. A path that leads anywhere else gets none. */
export function fileUrl({ run, live }: ViewContext, file: string | undefined): string | undefined {
  const inner = file && pathInRun(run, file);
  return inner && `./${encodePath(live ? `files/${run.runId}/${inner}` : inner)}`;
}

/** The link to a ticket of the run, or without one to the list. */
export function ticketHref({ run, live }: ViewContext, ticket?: string): string {
  return href({ run: live ? run.runId : undefined, ticket });
}
