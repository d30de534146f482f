import { mayRepeat, type Ticket } from '../project/tickets/ticket.js';
import { fingerprint } from '../project/tickets/fingerprint.js';
import type { TicketResult, Past } from '../record/schema.js';

import { adoptRecording } from '../run/shards/carried-recording.js';
import { readHistory } from '../run/ticket/history.js';
import type { RunWriter } from '../run/run-writer.js';
import { probeTicket } from '../run/ticket/probe.js';
import { recordingOf } from '../run/ticket/recordings.js';
import { blockedResult } from '../run/ticket/result.js';
import type { RunContext } from '../run/run-context.js';
import { TicketCheckpoint } from '../run/ticket/checkpoint.js';
import { TicketRun } from '../run/ticket/ticket-run.js';
import { replySchema, type SubmitterAnswer, type ResultBundle, type WorkerQuestion, type Said } from './messages.js';
import { unpack } from './result-bundle.js';

/**
 * The submitter's side of each ticket. Its checkpoints, not Redis, know what a ticket has done, so that neither a lost
 * worker, a Redis that forgot nor a resumed run makes a change twice.
 */
export class Registry {
  /** A ticket was left untested for want of tokens. */
  overBudget = false;
  private readonly history: Map<string, Past>;
  /** Each ticket's claims so far. Only the last counts. */
  private readonly claims = new Map<string, string[]>();
  private readonly spentBySession = new Map<string, number>();

  constructor(
    private readonly runContext: RunContext,
    private readonly writer: RunWriter,
    tickets: Ticket[],
    private readonly maxTokens: number,
  ) {
    const ids = tickets.map(({ id }) => id);
    this.history = readHistory(runContext.project.root, ids, runContext.runId);
  }

  get spent(): number {
    return [...this.spentBySession.values()].reduce((sum, tokens) => sum + tokens, 0);
  }

  noteSpent(session: string, tokens: number): void {
    this.spentBySession.set(session, tokens);
  }

  async answer(ticket: Ticket, { type, claim }: WorkerQuestion, worker: string): Promise<SubmitterAnswer> {
    const { runContext } = this;
    const claims = this.claims.get(ticket.id) ?? [];
    if (type === 'start' && !claims.includes(claim)) {
      this.claims.set(ticket.id, [...claims, claim]);
      runContext.emit({ type: 'stage', id: ticket.id, stage: `on ${worker}` });
    }
    if (!this.counts(ticket, claim)) return { type: 'void' };

    const checkpoint = new TicketCheckpoint(runContext.dir, ticket.id);
    const overBudget = this.spent >= this.maxTokens;
    if (type === 'admit') {
      // Without a setup only an agent writes. A worker that is lost from here on could not tell of it.
      if (!overBudget && ticket.changes.length > 0 && !mayRepeat(ticket)) checkpoint.note({ wrote: true });
      return { type: 'admission', granted: !overBudget };
    }
    const found = await recordingOf(runContext.project.root, ticket).catch((error: unknown) => {
      if (runContext.settings.recordings !== 'ignore') throw error;
    });
    const recording = typeof found === 'object' ? found : undefined;
    const past = this.history.get(ticket.id);
    return { type: 'briefing', notes: checkpoint.notes, past, recording, overBudget };
  }

  note(ticket: Ticket, { claim, notes, final }: Extract<Said, { type: 'notes' }>): void {
    if (!this.counts(ticket, claim)) return;
    const checkpoint = new TicketCheckpoint(this.runContext.dir, ticket.id);
    // Only a worker that has ended the ticket knows that it did not write.
    const wrote = notes.wrote || (checkpoint.notes.wrote && !final);
    checkpoint.note({ tasks: notes.tasks, wrote, owesTeardown: notes.owesTeardown });
    if (final) this.runContext.emit({ type: 'done', id: ticket.id });
  }

  addProbe(bundle: ResultBundle, worker: string): void {
    const { runContext, writer } = this;
    const { role } = bundle.result;
    if (role !== undefined && !Object.hasOwn(runContext.project.config.roles, role)) return;
    const name = `${probeTicket(runContext.project.config, role).id}@${worker}`;
    const earlier = writer.run.probes.filter(({ id }) => id === name || id.startsWith(`${name}+`)).length;
    const result = unpack(runContext.project.root, writer.run, bundle, earlier > 0 ? `${name}+${earlier}` : name);
    if (!result) return writer.warn(`The probe that ${worker} sent cannot be read.`);
    writer.addProbe({ ...result, worker });
    runContext.emit({ type: 'done', id: result.id, result, probe: true });
  }

  /** Records what a job returned. False if nobody tested the ticket, which is then still to be queued. */
  async receive(ticket: Ticket, returned: unknown): Promise<boolean> {
    const reply = replySchema.safeParse(returned).data;
    if (reply?.type === 'dropped') return false;
    if (reply?.type === 'unpaid') {
      this.overBudget = true;
      return true;
    }
    const result = reply && this.resultIn(ticket, reply.bundle);
    if (result) this.add(await adoptRecording(this.runContext.project.root, result, reply.recording));
    else this.block(ticket, "The worker's reply is not a result for this ticket.");
    return true;
  }

  block(ticket: Ticket, why: string): void {
    const ticketRun = new TicketRun(this.runContext, ticket);
    if (ticketRun.checkpoint.notes.owesTeardown)
      ticketRun.warn('Its teardown has not run, so test data may be left in the app.');

    this.add(blockedResult(ticketRun, this.history.get(ticket.id), { cause: 'worker', message: why }));
  }

  private resultIn(ticket: Ticket, bundle: ResultBundle): TicketResult | undefined {
    const { id, criteria, fingerprint: asked } = bundle.result;
    if (id !== ticket.id || asked !== fingerprint(ticket) || criteria.length !== ticket.criteria.length)
      return undefined;
    const result = unpack(this.runContext.project.root, this.writer.run, bundle);
    // `qa recheck` loads the file that a result names.
    return result && { ...result, file: ticket.file, tags: ticket.tags };
  }

  private add(result: TicketResult): void {
    this.writer.add(result);
    this.runContext.emit({ type: 'done', id: result.id, result });
  }

  private counts({ id }: Ticket, claim: string): boolean {
    return this.claims.get(id)?.at(-1) === claim;
  }
}
