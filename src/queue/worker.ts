import { randomBytes, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { hostname } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { DelayedError, UnrecoverableError, WaitingError, Worker, type Job } from 'bullmq';
import type { Plan } from '../project/load.js';
import type { Ticket } from '../project/tickets/ticket.js';
import type { RunEvent } from '../run/events.js';
import { ownedKeys } from '../run/scheduling/owns.js';
import type { RedisAddress } from './address.js';
import { RedisChannel } from './redis-channel.js';
import { WorkerRun } from './worker-run.js';
import { orderSchema, PROTOCOL, type Notice, type Order, type WorkerReply, type Said } from './messages.js';
import type { WorkerSession } from './worker-session.js';
import { BEAT_MS, briefly, keepBeating, LEASE_MS } from './timing.js';

/** A worker that Redis has not heard from for this long stops its tickets, before their leases end. */
const CUT_OFF_MS = LEASE_MS - 3 * BEAT_MS;
/** How long a job that this worker cannot start is left to the others. */
const POSTPONE_MS = 1000;

export interface WorkerOptions {
  address: RedisAddress;
  baseUrl: string;
  concurrency: number;
  loadPlan: () => Promise<Plan>;
  emit: (event: RunEvent) => void;
  signal: AbortSignal;
}

/** Tests the queue's tickets until the signal aborts, and then hands back those that it has. */
export async function serveQueue(options: WorkerOptions): Promise<void> {
  const channel = await RedisChannel.open(options.address, options.baseUrl);
  try {
    await new TicketWorker(channel, options).serve();
  } finally {
    channel.close();
  }
}

class TicketWorker {
  private readonly name = `${/^[\w-]{0,30}/.exec(hostname())?.[0] || 'worker'}-${randomBytes(3).toString('hex')}`;
  /** By submission. */
  private readonly workerRuns = new Map<string, WorkerRun>();
  /** Resolves when the sessions of all runs that it has left are over. */
  private leaving: Promise<void> = Promise.resolve();
  private readonly told = new Set<string>();

  constructor(
    private readonly channel: RedisChannel,
    private readonly options: WorkerOptions,
  ) {}

  async serve(): Promise<void> {
    const { channel, name } = this;
    const { address, baseUrl, concurrency, signal } = this.options;
    const worker = new Worker<unknown, WorkerReply>(channel.queue, (job, _token, lost) => this.take(job, lost), {
      connection: channel.redis,
      prefix: channel.prefix,
      concurrency,
      lockDuration: LEASE_MS,
      lockRenewTime: 2 * BEAT_MS,
      stalledInterval: BEAT_MS,
      maxStalledCount: 2,
      runRetryDelay: BEAT_MS,
    });
    worker.on('error', (error) => this.tellOnce(`Redis: ${address.explain(error)}`));
    worker.on('lockRenewalFailed', (jobIds) => jobIds.forEach((jobId) => worker.cancelJob(jobId)));
    const cutOff = setTimeout(() => {
      this.tell(`Redis at ${address.label} does not answer. Stopping all tickets, and waiting for it.`);
      for (const workerRun of this.workerRuns.values()) void workerRun.endSessions();
    }, CUT_OFF_MS);
    void keepBeating(() => this.beat().then(() => cutOff.refresh()), signal);
    this.tell(`Worker ${name} takes tickets for ${baseUrl} from ${address.label}, ${concurrency} at a time.`);

    if (!signal.aborted) await once(signal, 'abort');
    clearTimeout(cutOff);
    this.tell('Handing back its tickets. A second Ctrl-C does not wait for that.');
    const closing = worker.close();
    for (const submission of this.workerRuns.keys()) this.leave(submission);
    await this.leaving;
    await briefly(Promise.all([closing, channel.leave(name)]), LEASE_MS / 2);
  }

  private async beat(): Promise<void> {
    await this.channel.attend(this.name);
    for (const submission of this.workerRuns.keys()) {
      if (!(await this.channel.notice(submission))) this.leave(submission);
    }
  }

  private engage(submission: string, notice: Notice): WorkerRun {
    const { channel, name: worker } = this;
    const { loadPlan, emit } = this.options;
    if (!this.workerRuns.has(submission)) {
      this.told.clear();
      this.tell(`Run ${notice.runId}`);
      this.workerRuns.set(submission, new WorkerRun({ channel, worker, submission, notice, loadPlan, emit }));
    }
    return this.workerRuns.get(submission)!;
  }

  private leave(submission: string): void {
    this.leaving = Promise.all([this.leaving, this.workerRuns.get(submission)?.endSessions()]).then(() => {});
    this.workerRuns.delete(submission);
  }

  private async take(job: Job<unknown, WorkerReply>, lost: AbortSignal | undefined): Promise<WorkerReply> {
    const { channel } = this;
    const order = orderSchema.safeParse(job.data).data;
    if (!order) throw new UnrecoverableError('the job is not one that this worker reads');
    const notice = await channel.notice(order.submission);
    if (!notice) return { version: PROTOCOL, type: 'dropped' };
    if (this.options.signal.aborted) return handBack(job);
    const workerRun = this.engage(order.submission, notice);
    const offer = await workerRun.consider(order);
    if ('reason' in offer) {
      this.tellOnce(`Refusing ${offer.ticket ?? 'the run'}. ${offer.reason}`);
      return this.postpone(job, order, offer);
    }

    const claim = randomUUID();
    const held = heldFor(offer.ticket, notice);
    if (await channel.hold(held, claim)) return this.postpone(job, order, { type: 'waiting', ticket: order.ticket });
    let reply: WorkerReply | undefined;
    try {
      if (this.workerRuns.get(order.submission) === workerRun) {
        reply = await this.test(workerRun.sessionFor(offer.project), offer.ticket, { claim, held, lost });
      }
    } finally {
      await channel.release(held, claim);
    }
    return reply ?? handBack(job);
  }

  /** Tests the ticket for as long as its job and its entries of `owns` are this worker's. */
  private async test(
    session: WorkerSession,
    ticket: Ticket,
    { claim, held, lost }: { claim: string; held: string[]; lost: AbortSignal | undefined },
  ): Promise<WorkerReply | undefined> {
    const over = new AbortController();
    const end = (): void => void session.end().catch(() => {});
    lost?.addEventListener('abort', end, { signal: over.signal });
    void keepBeating(async () => (await this.channel.hold(held, claim)) && !over.signal.aborted && end(), over.signal);
    const reply = await session.test(ticket, claim);
    over.abort();
    if (session.isOver) end();
    return reply;
  }

  /** Leaves the job to the others for a while, and tells the submitter why. */
  private async postpone(job: Job, { submission }: Order, said: Said): Promise<never> {
    await this.channel.send(submission, { worker: this.name, said });
    await job.moveToDelayed(Date.now() + POSTPONE_MS, job.token);
    // Refusing takes no time, so without a rest this worker would get every job before the others.
    await sleep(POSTPONE_MS / 4);
    throw new DelayedError();
  }

  private tell(text: string): void {
    this.options.emit({ type: 'notice', text });
  }

  private tellOnce(text: string): void {
    if (!this.told.has(text)) this.tell(text);
    this.told.add(text);
  }
}

/** The ticket's `owns`, and the ticket itself: a run that is resumed must not overlap with its own leftovers. */
function heldFor({ id, owns }: Ticket, { runId }: Notice): string[] {
  return [...ownedKeys(owns).map((entry) => `owns ${entry}`), `ticket ${runId} ${id}`];
}

async function handBack(job: Job): Promise<never> {
  await job.moveToWait(job.token);
  throw new WaitingError();
}
