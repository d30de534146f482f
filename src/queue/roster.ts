import { EnvironmentError } from '../errors.js';
import { PROTOCOL, type Presence } from './messages.js';

export interface RosterOptions {
  /** Such as "https://shop.test at redis://queue.test". */
  place: string;
  patienceMs: number;
  tell: (text: string) => void;
}

/** Which workers there are, what they refuse, and when it is no use waiting for another. */
export class Roster {
  private able: string[] = [];
  /** When the run was first seen to have no worker. */
  private desertedAt: number | undefined;
  private readonly known = new Set<string>();
  private readonly refusingAll = new Map<string, string>();
  private readonly refusals = new Map<string, { reasons: Map<string, string>; byAllAt?: number }>();

  constructor(private readonly options: RosterOptions) {}

  refuse(worker: string, reason: string, ticket?: string): void {
    if (ticket !== undefined && !this.refusals.has(ticket)) this.refusals.set(ticket, { reasons: new Map() });
    const reasons = ticket === undefined ? this.refusingAll : this.refusals.get(ticket)!.reasons;
    if (!reasons.has(worker)) this.options.tell(`Worker ${worker} refuses ${ticket ?? 'the run'}. ${reason}`);
    reasons.set(worker, reason);
  }

  /** Takes in who is there now. Throws once the run has been without a worker for too long. */
  update(present: Presence[], now = Date.now()): void {
    const { place, patienceMs, tell } = this.options;
    const names = present.map(({ worker }) => worker);
    for (const worker of this.known) {
      if (!names.includes(worker) && this.known.delete(worker)) tell(`Worker ${worker} is gone.`);
    }
    for (const { worker, version } of present) {
      if (!this.known.has(worker)) tell(`Worker ${worker} is there.`);
      this.known.add(worker);
      if (version !== PROTOCOL) this.refuse(worker, `It speaks version ${version} of the queue, not ${PROTOCOL}.`);
    }
    this.able = names.filter((worker) => !this.refusingAll.has(worker));
    if (this.able.length > 0) return (this.desertedAt = undefined);

    const lack = names.length > 0 ? 'Every worker refuses the run.' : `There is no worker for ${place}.`;
    if (this.desertedAt === undefined) tell(`${lack} Waiting ${patienceMs / 1000} s for one.`);
    this.desertedAt ??= now;
    if (now - this.desertedAt < patienceMs) return;
    const reasons = [...this.refusingAll].slice(-3).map(([worker, reason]) => `${worker}: ${reason}`);
    throw new EnvironmentError(
      [lack, ...reasons].join(' '),
      'Start `qa worker` with the same --queue, in a checkout of the same commit. --queue-wait waits longer for one.',
    );
  }

  /** Why no worker takes the ticket, once all have refused it for as long as the run waits for another. */
  hopeless(ticket: string, now = Date.now()): string | undefined {
    const refusal = this.refusals.get(ticket);
    if (!refusal) return undefined;
    const byAll = this.able.length > 0 && this.able.every((worker) => refusal.reasons.has(worker));
    refusal.byAllAt = byAll ? (refusal.byAllAt ?? now) : undefined;
    if (refusal.byAllAt === undefined || now - refusal.byAllAt < this.options.patienceMs) return undefined;
    return `Every worker refused it. ${[...new Set(refusal.reasons.values())].join(' ')}`;
  }
}
