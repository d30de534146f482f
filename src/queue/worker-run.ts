import { messageOf } from '../errors.js';
import type { Plan } from '../project/load.js';
import type { Project } from '../project/project.js';
import type { Ticket } from '../project/tickets/ticket.js';
import { WorkerSession, type WorkerSessionOptions } from './worker-session.js';
import type { Order, WorkerRefusal } from './messages.js';
import { differingTerms, ticketDigest } from './terms.js';

export interface WorkerRunOptions extends Omit<WorkerSessionOptions, 'project'> {
  loadPlan: () => Promise<Plan>;
}

/** What a worker makes of one run: its own reading of the config and the tickets, and whether it takes them. */
export class WorkerRun {
  private readonly reading: Promise<{ project: Project; tickets: Map<string, Ticket> } | string>;
  private readonly sessions: WorkerSession[] = [];

  constructor(private readonly options: WorkerRunOptions) {
    this.reading = this.read();
  }

  /** The worker's own copy of the ticket, or why it does not test it. */
  async consider({ ticket: id, digest }: Order): Promise<{ ticket: Ticket; project: Project } | WorkerRefusal> {
    const reading = await this.reading;
    if (typeof reading === 'string') return { type: 'refusal', reason: reading };
    const fault = this.sessions.at(-1)?.fault;
    if (fault) return { type: 'refusal', reason: fault };
    const ticket = reading.tickets.get(id);
    if (!ticket) return { type: 'refusal', ticket: id, reason: "The worker's checkout has no such ticket." };
    if (ticketDigest(ticket) !== digest)
      return { type: 'refusal', ticket: id, reason: `The worker's copy of ${ticket.file} differs.` };
    return { ticket, project: reading.project };
  }

  /** A session that a fault ended gets no successor: each would try the same password again. */
  sessionFor(project: Project): WorkerSession {
    const last = this.sessions.at(-1);
    if (last && (!last.isOver || last.fault)) return last;
    const session = new WorkerSession({ ...this.options, project });
    this.sessions.push(session);
    return session;
  }

  async endSessions(): Promise<void> {
    await Promise.allSettled(this.sessions.map((session) => session.end()));
  }

  /** Read for each run, so that a `git pull` needs no restart. */
  private async read(): WorkerRun['reading'] {
    const { loadPlan, notice, emit } = this.options;
    try {
      const { project, tickets } = await loadPlan();
      const differing = differingTerms(project.config, notice.terms);
      if (differing.length > 0) return `It differs from the submitter in ${differing.join(', ')}.`;
      return { project, tickets: new Map(tickets.map((ticket) => [ticket.id, ticket])) };
    } catch (error) {
      // The message may quote the config, so it stays on this machine.
      emit({ type: 'notice', text: messageOf(error) });
      return 'It cannot read its config or tickets. Its own output says why.';
    }
  }
}
