import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { Queue } from 'bullmq';
import type { Ticket } from '../project/tickets/ticket.js';
import type { RunContext } from '../run/run-context.js';
import { LITTER_MS, type RedisChannel } from './redis-channel.js';
import { PROTOCOL, type WorkerMessage, type Order } from './messages.js';
import type { Registry } from './registry.js';
import type { Roster } from './roster.js';
import { digestOf, ticketDigest } from './terms.js';
import { BEAT_MS, POLL_MS } from './timing.js';

const KEEP = { age: LITTER_MS / 1000 };
/** For faults of a worker's own code or disk. A worker that is lost is BullMQ's stalled job, and counted apart. */
const JOB_OPTIONS = { attempts: 3, backoff: 1000, removeOnComplete: KEEP, removeOnFail: KEEP, stackTraceLimit: 0 };

interface Pending {
  ticket: Ticket;
  done: () => void;
}

/** A run's jobs in the queue: it adds them, answers the workers that have them, and takes in what they return. */
export class Submission {
  readonly id = randomBytes(8).toString('hex');
  private readonly queue: Queue<Order, unknown>;
  /** By job id. */
  private readonly pending = new Map<string, Pending>();
  private readonly unsent = new Set<string>();
  private readonly waiting = new Set<string>();

  constructor(
    private readonly channel: RedisChannel,
    private readonly runContext: RunContext,
    private readonly registry: Registry,
    private readonly roster: Roster,
  ) {
    this.queue = new Queue(channel.queue, { connection: channel.redis, prefix: channel.prefix });
    this.queue.on('error', () => {});
  }

  /** Resolves when the ticket has its result, or will get none. */
  submit(ticket: Ticket): Promise<void> {
    this.unsent.add(this.jobId(ticket.id));
    return new Promise((done) => this.pending.set(this.jobId(ticket.id), { ticket, done }));
  }

  /** Keeps the jobs going until the signal aborts. */
  async tend(signal: AbortSignal): Promise<void> {
    for (let reviewedAt = 0; !signal.aborted; await sleep(POLL_MS)) {
      await this.send();
      await this.collect();
      if (Date.now() - reviewedAt < BEAT_MS || this.pending.size === 0) continue;
      await this.review();
      reviewedAt = Date.now();
    }
  }

  /** Removes the jobs that wait, and hears out the workers, which stop the others when they miss the notice. */
  async cancel(): Promise<void> {
    await this.channel.withdraw(this.id);
    while (this.pending.size > 0) {
      const active = new Set(await this.queue.getRanges(['active'], 0, -1));
      await this.collect();
      const idle = [...this.pending.keys()].filter((jobId) => !active.has(jobId));
      await Promise.all(idle.map(async (jobId) => (await this.queue.remove(jobId)) && this.pending.delete(jobId)));
      // A worker that was lost never ends its job.
      if ((await this.channel.workers()).length === 0) break;
      await sleep(POLL_MS);
    }
    await this.collect();
    await Promise.all([this.channel.closeInbox(this.id), this.queue.trimEvents(0)]);
  }

  private async send(): Promise<void> {
    const jobs = [...this.unsent].flatMap((jobId) => {
      const ticket = this.pending.get(jobId)?.ticket;
      if (!ticket) return [];
      const data: Order = { version: PROTOCOL, submission: this.id, ticket: ticket.id, digest: ticketDigest(ticket) };
      return { name: ticket.id, data, opts: { ...JOB_OPTIONS, jobId } };
    });
    this.unsent.clear();
    if (jobs.length > 0) await this.queue.addBulk(jobs);
  }

  private async collect(): Promise<void> {
    const finished = await this.queue.getRanges(['completed', 'failed'], 0, -1, true);
    // Second, so that all that a worker said before it finished is heard before its result.
    await this.channel.readMessages(this.id, (message) => this.hear(message));
    for (const jobId of finished.filter((id) => id.startsWith(this.id))) {
      const job = await this.queue.getJob(jobId);
      const ticket = this.pending.get(jobId)?.ticket;
      if (job && ticket && job.returnvalue === null) {
        this.registry.block(ticket, `No worker could finish it (${job.failedReason}).`);
        this.settle(jobId);
      } else if (job && ticket && (await this.registry.receive(ticket, job.returnvalue))) {
        this.settle(jobId);
      }
      // BullMQ copies what a job returns into its log of events, which nobody here reads.
      await Promise.all([this.queue.remove(jobId), this.queue.trimEvents(0)]);
    }
  }

  private async hear({ worker, said }: WorkerMessage): Promise<void> {
    const { runContext, registry } = this;
    const ticketOf = (id: string): Ticket | undefined => this.pending.get(this.jobId(id))?.ticket;
    switch (said.type) {
      case 'start':
      case 'admit': {
        const ticket = ticketOf(said.ticket);
        const answer = ticket && (await registry.answer(ticket, said, worker));
        return this.channel.answer(said, answer ?? { type: 'void' });
      }
      case 'notes': {
        const ticket = ticketOf(said.ticket);
        return ticket && registry.note(ticket, said);
      }
      case 'refusal':
        return this.roster.refuse(worker, said.reason, said.ticket);
      case 'waiting':
        if (!this.waiting.has(said.ticket))
          runContext.tell(`${said.ticket} waits for what another run or a lost worker still holds.`);
        this.waiting.add(said.ticket);
        return;
      case 'probe':
        return registry.addProbe(said.bundle, worker);
      case 'event': {
        const { event } = said;
        registry.noteSpent(said.session, said.spent);
        if (event.type === 'notice') return runContext.tell(`${worker}: ${event.text}`);
        return ticketOf(event.id) && runContext.emit(event);
      }
    }
  }

  /** Gives up what no worker takes, and queues again what Redis has lost. A job that it still has is not doubled. */
  private async review(): Promise<void> {
    this.roster.update(await this.channel.workers());
    const kept = new Set(await this.queue.getRanges(['waiting', 'delayed', 'active', 'completed', 'failed'], 0, -1));
    for (const [jobId, { ticket }] of this.pending) {
      if (!kept.has(jobId)) this.unsent.add(jobId);
      const why = this.roster.hopeless(ticket.id);
      if (!why || !(await this.queue.remove(jobId))) continue;
      this.registry.block(ticket, why);
      this.settle(jobId);
    }
  }

  private settle(jobId: string): void {
    this.pending.get(jobId)?.done();
    this.pending.delete(jobId);
  }

  private jobId(ticketId: string): string {
    return `${this.id}-${digestOf(ticketId)}`;
  }
}
