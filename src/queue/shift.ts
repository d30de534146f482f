import { randomUUID } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf, QaError } from '../errors.js';
import type { Project } from '../project/project.js';
import type { Ticket } from '../project/ticket.js';
import { readRecording, writeRecording, type Recording } from '../proof/recording.js';
import type { TicketResult } from '../record/schema.js';
import { recordingPath } from '../record/store.js';
import { madeRecording } from '../run/carried-recording.js';
import type { RunEvent } from '../run/events.js';
import { owning } from '../run/owns.js';
import { Probes } from '../run/probe.js';
import { Rig } from '../run/rig.js';
import { Slate } from '../run/slate.js';
import { testTicket } from '../run/test-ticket.js';
import type { Board } from './board.js';
import { PROTOCOL, type Answer, type Briefing, type Notice, type Question, type Reply, type Said } from './messages.js';
import { pack } from './parcel.js';
import { orAbort, POLL_MS } from './timing.js';

/** A question is put again after this many looks, as Redis may have lost it. */
const LOOKS_PER_QUESTION = 50;

export interface ShiftOptions {
  board: Board;
  worker: string;
  submission: string;
  notice: Notice;
  project: Project;
  emit: (event: RunEvent) => void;
}

/** One worker's part in one run, with a browser and logins of its own. It ends as a whole, and a new one may follow. */
export class Shift {
  private readonly id = randomUUID();
  private readonly rig: Rig;
  private readonly probes: Probes;
  private readonly ending = new AbortController();
  private readonly testing = new Set<Promise<unknown>>();
  private readonly commands = new Set<string>();
  private closed: Promise<void> | undefined;

  constructor(private readonly options: ShiftOptions) {
    const { project, notice } = options;
    // The submitter keeps the evidence and the recordings, so the worker's checkout stays as it is.
    const dir = mkdtempSync(path.join(tmpdir(), 'qa-shift-'));
    this.rig = new Rig({
      project,
      runId: notice.runId,
      dir,
      settings: { ...notice.settings, recordingsRoot: dir },
      signal: this.ending.signal,
      emit: (event) => this.pass(event),
    });
    this.probes = new Probes(this.rig, (result) =>
      this.say({ type: 'probe', parcel: pack(project.root, dir, result) }),
    );
  }

  get isOver(): boolean {
    return this.rig.signal.aborted;
  }

  /** What ended the shift, if that would end the next one too, such as a login that fails. */
  get fault(): string | undefined {
    const reason: unknown = this.rig.signal.reason;
    if (!this.isOver || reason === this.ending.signal.reason) return undefined;
    const remedy = reason instanceof QaError ? reason.remedy : undefined;
    // A probe's report goes to the submitter, and this folder is removed.
    const useful = remedy && !remedy.includes(path.basename(this.rig.dir));
    return this.rig.redactor.redact(useful ? `${messageOf(reason)} ${remedy}` : messageOf(reason));
  }

  /** Nothing: the shift ended first. */
  async test(ticket: Ticket, claim: string): Promise<Reply | undefined> {
    for (const command of [ticket.setup, ticket.teardown]) if (command) this.commands.add(command);
    const testing = this.testClaimed(ticket, claim).catch((error: unknown) => {
      this.rig.halt(error);
      return undefined;
    });
    this.testing.add(testing);
    return testing.finally(() => this.testing.delete(testing));
  }

  /** Stops its tickets, waits for their teardowns, and releases the browser and the folder. */
  end(): Promise<void> {
    this.ending.abort(new Error('The shift has ended.'));
    this.closed ??= Promise.all(this.testing)
      .then(() => this.rig.close())
      .finally(() => rmSync(this.rig.dir, { recursive: true, force: true }));
    return this.closed;
  }

  private async testClaimed(ticket: Ticket, claim: string): Promise<Reply | undefined> {
    const { rig } = this;
    const about = { ticket: ticket.id, claim };
    rig.signal.throwIfAborted();
    await rig.signIn(ticket.role);
    const briefing = await this.ask({ type: 'start', ...about });
    if (briefing.type !== 'briefing') return { version: PROTOCOL, type: 'dropped' };
    await this.prepare(ticket, briefing);

    let unpaid = briefing.overBudget;
    const admitAgent = async (): Promise<boolean> => {
      if (unpaid) return false;
      await this.probes.passed(ticket.role);
      const answer = await this.ask({ type: 'admit', ...about });
      unpaid = answer.type === 'admission' && !answer.granted;
      return answer.type === 'admission' && answer.granted;
    };
    const onWait = (entry: string): void => rig.emit({ type: 'stage', id: ticket.id, stage: `waiting for ${entry}` });
    const result = await owning(rig.project.root, ticket.owns, { signal: rig.signal, onWait }, () =>
      testTicket(rig, ticket, {
        past: briefing.past,
        admitAgent,
        onNote: (notes) => this.say({ type: 'notes', ...about, notes, final: false }),
      }),
    );
    this.say({ type: 'notes', ...about, notes: new Slate(rig.dir, ticket.id).notes, final: true });
    rig.emit({ type: 'done', id: ticket.id, result });
    if (result) return this.replyWith(result);
    return this.isOver ? undefined : { version: PROTOCOL, type: unpaid ? 'unpaid' : 'dropped' };
  }

  private async prepare(ticket: Ticket, { notes, recording }: Briefing): Promise<void> {
    new Slate(this.rig.dir, ticket.id).note({ owesTeardown: undefined, ...notes });
    const file = recordingPath(this.rig.dir, ticket.id);
    if (recording && uploadsOnly(recording, ticket.uploads)) await writeRecording(file, recording);
    else rmSync(file, { force: true });
  }

  private async replyWith(result: TicketResult): Promise<Reply> {
    const { project, dir } = this.rig;
    const recording = madeRecording(result) ? await readRecording(recordingPath(dir, result.id)) : undefined;
    const parcel = pack(project.root, dir, { ...this.withoutCommands(result), worker: this.options.worker });
    return { version: PROTOCOL, type: 'tested', parcel, recording };
  }

  private async ask(question: Question): Promise<Answer> {
    const { signal } = this.rig;
    for (let looks = 0; ; looks++) {
      if (looks % LOOKS_PER_QUESTION === 0) this.say(question);
      await sleep(POLL_MS / 2, undefined, { signal });
      const answer = await orAbort(this.options.board.answerTo(question), signal);
      if (answer) return answer;
    }
  }

  private pass(event: RunEvent): void {
    this.options.emit(event);
    if (event.type === 'begin' || event.type === 'done') return;
    this.say({ type: 'event', event: this.withoutCommands(event), shift: this.id, spent: this.rig.tokens });
  }

  private say(said: Said): void {
    const { board, submission, worker } = this.options;
    board.send(submission, { version: PROTOCOL, worker, said }).catch(() => {});
  }

  /** A setup or teardown that fails is quoted, and the submitter has its own copy. */
  private withoutCommands<T>(value: T): T {
    const quotes = [...this.commands].map((command) => ` \`${this.rig.redactor.redact(command)}\``);
    const unquote = (text: string): string =>
      quotes.reduce(
        (rest, quote) => rest.replaceAll(`setup${quote}`, 'setup').replaceAll(`teardown${quote}`, 'teardown'),
        text,
      );
    return JSON.parse(JSON.stringify(value), (_key, item: unknown) =>
      typeof item === 'string' ? unquote(item) : item,
    ) as T;
  }
}

/** A recording from the queue may not send the app a file of this machine that the ticket does not name. */
function uploadsOnly({ entries }: Recording, uploads: string[]): boolean {
  return entries.every(
    (entry) =>
      !('step' in entry) || entry.step.action !== 'upload' || entry.step.files.every((file) => uploads.includes(file)),
  );
}
