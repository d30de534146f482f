import { randomUUID } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf, QaError } from '../errors.js';
import type { Project } from '../project/project.js';
import type { Ticket } from '../project/tickets/ticket.js';
import { readRecording, writeRecording, type Recording } from '../proof/recording/file.js';
import type { TicketResult } from '../record/schema.js';
import { recordingPath } from '../record/store.js';
import { madeRecording } from '../run/shards/carried-recording.js';
import type { RunEvent } from '../run/events.js';
import { owning } from '../run/scheduling/owns.js';
import { Probes } from '../run/ticket/probe.js';
import { RunContext } from '../run/run-context.js';
import { TicketCheckpoint } from '../run/ticket/checkpoint.js';
import { testTicket } from '../run/ticket/test-ticket.js';
import type { RedisChannel } from './redis-channel.js';
import {
  PROTOCOL,
  type SubmitterAnswer,
  type TicketHandover,
  type Notice,
  type WorkerQuestion,
  type WorkerReply,
  type Said,
} from './messages.js';
import { pack } from './result-bundle.js';
import { orAbort, POLL_MS } from './timing.js';

/** A question is put again after this many looks, as Redis may have lost it. */
const LOOKS_PER_QUESTION = 50;

export interface WorkerSessionOptions {
  channel: RedisChannel;
  worker: string;
  submission: string;
  notice: Notice;
  project: Project;
  emit: (event: RunEvent) => void;
}

/** One worker's part in one run, with a browser and logins of its own. It ends as a whole, and a new one may follow. */
export class WorkerSession {
  private readonly id = randomUUID();
  private readonly runContext: RunContext;
  private readonly probes: Probes;
  private readonly ending = new AbortController();
  private readonly testing = new Set<Promise<unknown>>();
  private readonly commands = new Set<string>();
  private closed: Promise<void> | undefined;

  constructor(private readonly options: WorkerSessionOptions) {
    const { project, notice } = options;
    // The submitter keeps the evidence and the recordings, so the worker's checkout stays as it is.
    const dir = mkdtempSync(path.join(tmpdir(), 'qa-session-'));
    const settings = { ...notice.settings, recordingsRoot: dir };
    this.runContext = new RunContext(project, notice.runId, dir, settings, {
      signal: this.ending.signal,
      emit: (event) => this.pass(event),
    });
    this.probes = new Probes(this.runContext, (result) =>
      this.say({ type: 'probe', bundle: pack(project.root, dir, result) }),
    );
  }

  get isOver(): boolean {
    return this.runContext.signal.aborted;
  }

  /** What ended the session, if that would end the next one too, such as a login that fails. */
  get fault(): string | undefined {
    const reason: unknown = this.runContext.signal.reason;
    if (!this.isOver || reason === this.ending.signal.reason) return undefined;
    const remedy = reason instanceof QaError ? reason.remedy : undefined;
    // A probe's report goes to the submitter, and this folder is removed.
    const useful = remedy && !remedy.includes(path.basename(this.runContext.dir));
    return this.runContext.redactor.redact(useful ? `${messageOf(reason)} ${remedy}` : messageOf(reason));
  }

  /** Nothing: the session ended first. */
  async test(ticket: Ticket, claim: string): Promise<WorkerReply | undefined> {
    for (const command of [ticket.setup, ticket.teardown]) if (command) this.commands.add(command);
    const testing = this.testClaimed(ticket, claim).catch((error: unknown) => {
      this.runContext.halt(error);
      return undefined;
    });
    this.testing.add(testing);
    return testing.finally(() => this.testing.delete(testing));
  }

  /** Stops its tickets, waits for their teardowns, and releases the browser and the folder. */
  end(): Promise<void> {
    this.ending.abort(new Error('The session has ended.'));
    this.closed ??= Promise.all(this.testing)
      .then(() => this.runContext.close())
      .finally(() => rmSync(this.runContext.dir, { recursive: true, force: true }));
    return this.closed;
  }

  private async testClaimed(ticket: Ticket, claim: string): Promise<WorkerReply | undefined> {
    const { runContext } = this;
    const about = { ticket: ticket.id, claim };
    runContext.signal.throwIfAborted();
    await runContext.signIn(ticket.role);
    const handover = await this.ask({ type: 'start', ...about });
    if (handover.type !== 'briefing') return { version: PROTOCOL, type: 'dropped' };
    await this.prepare(ticket, handover);

    let unpaid = handover.overBudget;
    const admitAgent = async (): Promise<boolean> => {
      if (unpaid) return false;
      await this.probes.passed(ticket.role);
      const answer = await this.ask({ type: 'admit', ...about });
      unpaid = answer.type === 'admission' && !answer.granted;
      return answer.type === 'admission' && answer.granted;
    };
    const result = await owning(runContext, ticket, () =>
      testTicket(runContext, ticket, {
        past: handover.past,
        admitAgent,
        onNote: (notes) => this.say({ type: 'notes', ...about, notes, final: false }),
      }),
    );
    this.say({ type: 'notes', ...about, notes: new TicketCheckpoint(runContext.dir, ticket.id).notes, final: true });
    runContext.emit({ type: 'done', id: ticket.id, result });
    if (result) return this.replyWith(result);
    return this.isOver ? undefined : { version: PROTOCOL, type: unpaid ? 'unpaid' : 'dropped' };
  }

  private async prepare(ticket: Ticket, { notes, recording }: TicketHandover): Promise<void> {
    new TicketCheckpoint(this.runContext.dir, ticket.id).note({ owesTeardown: undefined, ...notes });
    const file = recordingPath(this.runContext.dir, ticket.id);
    if (recording && uploadsOnly(recording, ticket.uploads)) await writeRecording(file, recording);
    else rmSync(file, { force: true });
  }

  private async replyWith(result: TicketResult): Promise<WorkerReply> {
    const { project, dir } = this.runContext;
    const recording = madeRecording(result) ? await readRecording(recordingPath(dir, result.id)) : undefined;
    const bundle = pack(project.root, dir, { ...this.withoutCommands(result), worker: this.options.worker });
    return { version: PROTOCOL, type: 'tested', bundle, recording };
  }

  private async ask(question: WorkerQuestion): Promise<SubmitterAnswer> {
    const { signal } = this.runContext;
    for (let looks = 0; ; looks++) {
      if (looks % LOOKS_PER_QUESTION === 0) this.say(question);
      await sleep(POLL_MS / 2, undefined, { signal });
      const answer = await orAbort(this.options.channel.answerTo(question), signal);
      if (answer) return answer;
    }
  }

  private pass(event: RunEvent): void {
    this.options.emit(event);
    if (event.type === 'begin' || event.type === 'done') return;
    this.say({ type: 'event', event: this.withoutCommands(event), session: this.id, spent: this.runContext.tokens });
  }

  private say(said: Said): void {
    const { channel, submission, worker } = this.options;
    channel.send(submission, { worker, said }).catch(() => {});
  }

  /** A setup or teardown that fails is quoted, and the submitter has its own copy. */
  private withoutCommands<T>(value: T): T {
    const quotes = [...this.commands].map((command) => ` \`${this.runContext.redactor.redact(command)}\``);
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
function uploadsOnly({ parts }: Recording, uploads: string[]): boolean {
  const steps = parts.flat().flatMap((entry) => ('step' in entry ? entry.step : []));
  return steps.every((step) => step.action !== 'upload' || step.files.every((file) => uploads.includes(file)));
}
