import { UsageError } from '../errors.js';
import type { Ticket } from '../project/ticket.js';
import { fingerprint } from '../project/fingerprint.js';
import type { TicketResult } from '../record/schema.js';
import { notRepeated } from '../run/attempt.js';
import { adoptRecording } from '../run/carried-recording.js';
import { readHistory, type Past } from '../run/history.js';
import type { Ledger } from '../run/ledger.js';
import { probeTicket } from '../run/probe.js';
import { recordingOf } from '../run/recordings.js';
import { blockedResult } from '../run/result.js';
import type { Rig } from '../run/rig.js';
import { Slate } from '../run/slate.js';
import { Trial } from '../run/trial.js';
import { PROTOCOL, replySchema, type Answer, type Parcel, type Question, type Said } from './messages.js';
import { unpack } from './parcel.js';

/**
 * The submitter's side of each ticket. Its slates, not Redis, know what a ticket has done, so that neither a lost
 * worker, a Redis that forgot nor a resumed run makes a change twice.
 */
export class Registry {
  /** A ticket was left untested for want of tokens. */
  overBudget = false;
  private readonly history: Map<string, Past>;
  /** Each ticket's claims so far. Only the last counts. */
  private readonly claims = new Map<string, string[]>();
  private readonly spentByShift = new Map<string, number>();

  constructor(
    private readonly rig: Rig,
    private readonly ledger: Ledger,
    tickets: Ticket[],
    private readonly maxTokens: number,
  ) {
    const ids = tickets.map(({ id }) => id);
    this.history = readHistory(rig.project.root, ids, rig.runId);
  }

  get spent(): number {
    return [...this.spentByShift.values()].reduce((sum, tokens) => sum + tokens, 0);
  }

  noteSpent(shift: string, tokens: number): void {
    this.spentByShift.set(shift, tokens);
  }

  async answer(ticket: Ticket, { type, claim }: Question, worker: string): Promise<Answer> {
    const { rig } = this;
    const claims = this.claims.get(ticket.id) ?? [];
    if (type === 'start' && !claims.includes(claim)) {
      this.claims.set(ticket.id, [...claims, claim]);
      rig.emit({ type: 'stage', id: ticket.id, stage: `on ${worker}` });
    }
    if (!this.counts(ticket, claim)) return { version: PROTOCOL, type: 'void' };

    const slate = new Slate(rig.dir, ticket.id);
    const overBudget = this.spent >= this.maxTokens;
    if (type === 'admit') {
      // Without a setup only an agent writes. A worker that is lost from here on could not tell of it.
      if (!overBudget && ticket.changes.length > 0 && !ticket.setup) slate.note({ wrote: true });
      return { version: PROTOCOL, type: 'admission', granted: !overBudget };
    }
    const found = await recordingOf(rig.project.root, ticket).catch((error: unknown) => {
      if (rig.settings.recordings !== 'ignore') throw error;
    });
    const recording = typeof found === 'object' ? found : undefined;
    const past = this.history.get(ticket.id);
    return { version: PROTOCOL, type: 'briefing', notes: slate.notes, past, recording, overBudget };
  }

  note(ticket: Ticket, { claim, notes, final }: Extract<Said, { type: 'notes' }>): void {
    if (!this.counts(ticket, claim)) return;
    const slate = new Slate(this.rig.dir, ticket.id);
    // Only a worker that has ended the ticket knows that it did not write.
    const wrote = notes.wrote || (slate.notes.wrote && !final);
    slate.note({ tasks: notes.tasks, wrote, owesTeardown: notes.owesTeardown });
    if (final) this.rig.emit({ type: 'done', id: ticket.id });
  }

  addProbe(parcel: Parcel, worker: string): void {
    const { rig, ledger } = this;
    const { role } = parcel.result;
    if (role !== undefined && !Object.hasOwn(rig.project.config.roles, role)) return;
    const name = `${probeTicket(rig.project.config, role).id}@${worker}`;
    const earlier = ledger.run.probes.filter(({ id }) => id === name || id.startsWith(`${name}+`)).length;
    try {
      const result = unpack(rig.project.root, ledger.run, parcel, earlier > 0 ? `${name}+${earlier}` : name);
      ledger.addProbe({ ...result, worker });
      rig.emit({ type: 'done', id: result.id, result, probe: true });
    } catch (error) {
      if (!(error instanceof UsageError)) throw error;
      ledger.warn(`The probe that ${worker} sent cannot be read.`);
    }
  }

  /** Records what a job returned. False if nobody tested the ticket, which is then still to be queued. */
  async receive(ticket: Ticket, returned: unknown): Promise<boolean> {
    const reply = replySchema.safeParse(returned).data;
    if (reply?.type === 'dropped') return false;
    if (reply?.type === 'unpaid') {
      this.overBudget = true;
      return true;
    }
    const result = reply && this.resultIn(ticket, reply.parcel);
    if (result) this.add(await adoptRecording(this.rig.project.root, result, reply.recording));
    else this.block(ticket, "The worker's reply is not a result for this ticket.");
    return true;
  }

  block(ticket: Ticket, why: string): void {
    const trial = new Trial(this.rig, ticket);
    if (trial.slate.notes.owesTeardown) trial.warn('Its teardown has not run, so test data may be left in the app.');
    const message = trial.mayRepeat ? why : `${why} ${notRepeated(trial)}`;
    this.add(blockedResult(trial, this.history.get(ticket.id), { cause: 'worker', message }));
  }

  private resultIn(ticket: Ticket, parcel: Parcel): TicketResult | undefined {
    const { id, criteria, fingerprint: asked } = parcel.result;
    if (id !== ticket.id || asked !== fingerprint(ticket) || criteria.length !== ticket.criteria.length)
      return undefined;
    try {
      // `qa recheck` loads the file that a result names.
      return { ...unpack(this.rig.project.root, this.ledger.run, parcel), file: ticket.file, tags: ticket.tags };
    } catch (error) {
      if (error instanceof UsageError) return undefined;
      throw error;
    }
  }

  private add(result: TicketResult): void {
    this.ledger.add(result);
    this.rig.emit({ type: 'done', id: result.id, result });
  }

  private counts({ id }: Ticket, claim: string): boolean {
    return this.claims.get(id)?.at(-1) === claim;
  }
}
