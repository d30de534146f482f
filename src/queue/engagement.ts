import { messageOf } from '../errors.js';
import type { Plan } from '../project/load.js';
import type { Project } from '../project/project.js';
import type { Ticket } from '../project/ticket.js';
import { Shift, type ShiftOptions } from './shift.js';
import type { Order } from './messages.js';
import { differingTerms, ticketDigest } from './terms.js';

export interface EngagementOptions extends Omit<ShiftOptions, 'project'> {
  loadPlan: () => Promise<Plan>;
}

/** `whole`: it is the run that is refused, not only the ticket. */
export interface Refusal {
  reason: string;
  whole: boolean;
}

/** What a worker makes of one run: its own reading of the config and the tickets, and whether it takes them. */
export class Engagement {
  private readonly reading: Promise<{ project: Project; tickets: Map<string, Ticket> } | string>;
  private readonly shifts: Shift[] = [];

  constructor(private readonly options: EngagementOptions) {
    this.reading = this.read();
  }

  /** The worker's own copy of the ticket, or why it does not test it. */
  async consider({ ticket: id, digest }: Order): Promise<{ ticket: Ticket; project: Project } | Refusal> {
    const reading = await this.reading;
    if (typeof reading === 'string') return { reason: reading, whole: true };
    const fault = this.shifts.at(-1)?.fault;
    if (fault) return { reason: fault, whole: true };
    const ticket = reading.tickets.get(id);
    if (!ticket) return { reason: "The worker's checkout has no such ticket.", whole: false };
    if (ticketDigest(ticket) !== digest)
      return { reason: `The worker's copy of ${ticket.file} differs.`, whole: false };
    return { ticket, project: reading.project };
  }

  /** A shift that a fault ended gets no successor: each would try the same password again. */
  shiftFor(project: Project): Shift {
    const last = this.shifts.at(-1);
    if (last && (!last.isOver || last.fault)) return last;
    const shift = new Shift({ ...this.options, project });
    this.shifts.push(shift);
    return shift;
  }

  async endShifts(): Promise<void> {
    await Promise.allSettled(this.shifts.map((shift) => shift.end()));
  }

  /** Read for each run, so that a `git pull` needs no restart. */
  private async read(): Engagement['reading'] {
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
