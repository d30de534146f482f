import { randomBytes, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { hostname } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { DelayedError, UnrecoverableError, WaitingError, Worker, type Job } from 'bullmq';
import type { Plan } from '../project/load.js';
import type { Ticket } from '../project/ticket.js';
import type { RunEvent } from '../run/events.js';
import { ownedKeys } from '../run/owns.js';
import type { Address } from './address.js';
import { Board } from './board.js';
import { Engagement, type Refusal } from './engagement.js';
import { orderSchema, PROTOCOL, type Notice, type Order, type Reply, type Said } from './messages.js';
import type { Shift } from './shift.js';
import { BEAT_MS, briefly, keepBeating, LEASE_MS } from './timing.js';

/** A worker that Redis has not heard from for this long stops its tickets, before their leases end. */
const CUT_OFF_MS = LEASE_MS - 3 * BEAT_MS;
/** How long a job that this worker cannot start is left to the others. */
const POSTPONE_MS = 1000;

export interface WorkerOptions {
  address: Address;
  baseUrl: string;
  concurrency: number;
  loadPlan: () => Promise<Plan>;
  emit: (event: RunEvent) => void;
  signal: AbortSignal;
}

/** Tests the queue's tickets until the signal aborts, and then hands back those that it has. */
export async function serveQueue(options: WorkerOptions): Promise<void> {
  const board = await Board.open(options.address, options.baseUrl);
  try {
    await new TicketWorker(board, options).serve();
  } finally {
    board.close();
  }
}

class TicketWorker {
  private readonly name = `${/^[\w-]{0,30}/.exec(hostname())?.[0] || 'worker'}-${randomBytes(3).toString('hex')}`;
  /** By submission. */
  private readonly engagements = new Map<string, Engagement>();
  private readonly leaving = new Set<Promise<void>>();
  private readonly told = new Set<string>();

  constructor(
    private readonly board: Board,
    private readonly options: WorkerOptions,
  ) {}

  async serve(): Promise<void> {
    const { board, name } = this;
    const { address, baseUrl, concurrency, signal } = this.options;
    const worker = new Worker<unknown, Reply>(board.queue, (job, _token, lost) => this.take(job, lost), {
      connection: board.redis,
      prefix: board.prefix,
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
      for (const engagement of this.engagements.values()) void engagement.endShifts();
    }, CUT_OFF_MS);
    void keepBeating(() => this.beat().then(() => cutOff.refresh()), signal);
    this.tell(`Worker ${name} takes tickets for ${baseUrl} from ${address.label}, ${concurrency} at a time.`);

    if (!signal.aborted) await once(signal, 'abort');
    clearTimeout(cutOff);
    this.tell('Handing back its tickets. A second Ctrl-C does not wait for that.');
    const closing = worker.close();
    for (const submission of this.engagements.keys()) this.leave(submission);
    await Promise.all(this.leaving);
    await briefly(Promise.all([closing, board.leave(name)]), LEASE_MS / 2);
  }

  private async beat(): Promise<void> {
    await this.board.attend(this.name);
    for (const submission of this.engagements.keys()) {
      if (!(await this.board.notice(submission))) this.leave(submission);
    }
  }

  private engage(submission: string, notice: Notice): Engagement {
    const { board, name: worker } = this;
    const { loadPlan, emit } = this.options;
    if (!this.engagements.has(submission)) {
      this.told.clear();
      this.tell(`Run ${notice.runId}`);
      this.engagements.set(submission, new Engagement({ board, worker, submission, notice, loadPlan, emit }));
    }
    return this.engagements.get(submission)!;
  }

  private leave(submission: string): void {
    const leaving = this.engagements.get(submission)?.endShifts();
    this.engagements.delete(submission);
    if (!leaving) return;
    this.leaving.add(leaving);
    void leaving.then(() => this.leaving.delete(leaving));
  }

  private async take(job: Job<unknown, Reply>, lost: AbortSignal | undefined): Promise<Reply> {
    const { board } = this;
    const order = orderSchema.safeParse(job.data).data;
    if (!order) throw new UnrecoverableError('the job is not one that this worker reads');
    const notice = await board.notice(order.submission);
    if (!notice) return { version: PROTOCOL, type: 'dropped' };
    if (this.options.signal.aborted) return handBack(job);
    const engagement = this.engage(order.submission, notice);
    const offer = await engagement.consider(order);
    if ('reason' in offer) return this.refuse(job, order, offer);

    const claim = randomUUID();
    const held = heldFor(offer.ticket, notice);
    if (await board.hold(held, claim)) {
      await this.say(order, { type: 'waiting', ticket: order.ticket });
      return postpone(job);
    }
    let reply: Reply | undefined;
    try {
      if (this.engagements.get(order.submission) === engagement) {
        reply = await this.test(engagement.shiftFor(offer.project), offer.ticket, { claim, held, lost });
      }
    } finally {
      await board.release(held, claim);
    }
    return reply ?? handBack(job);
  }

  /** Tests the ticket for as long as its job and its entries of `owns` are this worker's. */
  private async test(
    shift: Shift,
    ticket: Ticket,
    { claim, held, lost }: { claim: string; held: string[]; lost: AbortSignal | undefined },
  ): Promise<Reply | undefined> {
    const over = new AbortController();
    const end = (): void => void shift.end().catch(() => {});
    lost?.addEventListener('abort', end, { signal: over.signal });
    void keepBeating(async () => (await this.board.hold(held, claim)) && !over.signal.aborted && end(), over.signal);
    const reply = await shift.test(ticket, claim);
    over.abort();
    if (shift.isOver) end();
    return reply;
  }

  private async refuse(job: Job, order: Order, { reason, whole }: Refusal): Promise<never> {
    const ticket = whole ? undefined : order.ticket;
    this.tellOnce(`Refusing ${ticket ?? 'the run'}. ${reason}`);
    await this.say(order, { type: 'refusal', ticket, reason });
    return postpone(job);
  }

  private say({ submission }: Order, said: Said): Promise<void> {
    return this.board.send(submission, { version: PROTOCOL, worker: this.name, said });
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

async function postpone(job: Job): Promise<never> {
  await job.moveToDelayed(Date.now() + POSTPONE_MS, job.token);
  // Refusing takes no time, so without a rest this worker would get every job before the others.
  await sleep(POSTPONE_MS / 4);
  throw new DelayedError();
}
