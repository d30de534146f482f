import path from 'node:path';
import { mayRepeat, type Ticket } from '../../project/tickets/ticket.js';
import { resolveEmulation, type ResolvedEmulation } from '../../browser/chromium/emulation.js';
import type { StepOptions } from '../../proof/steps/executor.js';
import type { Attempt, Usage } from '../../record/schema.js';
import { NO_USAGE, totalUsage } from '../../record/totals.js';
import type { RunContext } from '../run-context.js';
import { TicketCheckpoint } from './checkpoint.js';

const REMEDY = 'If its changes may be made again, add `repeatable: true` to it, and it will be replayed and recorded.';

/** One ticket's way through a run: its attempts so far, and whether another is safe. */
export class TicketRun {
  readonly attempts: Attempt[] = [];
  /** The job of each agent's attempt, which may go on using tokens after the attempt has returned. */
  readonly jobs = new Map<string, { jobId: string; usage: Usage }>();
  readonly warnings: string[] = [];
  /** Jobs that have given their verdicts and are still closing. */
  readonly closing: Promise<unknown>[] = [];
  readonly checkpoint: TicketCheckpoint;
  readonly startedAt = Date.now();
  teardownFailed = false;
  /** The steps of its recording do not undo what they change. */
  recordingLeavesData = false;
  /** The login that its latest setup or teardown was given. */
  statePath?: string;

  constructor(
    readonly runContext: RunContext,
    readonly ticket: Ticket,
  ) {
    this.checkpoint = new TicketCheckpoint(runContext.dir, ticket.id);
  }

  /** Why no further attempt is safe. Data is changed twice only where the ticket provides for that. */
  get notRepeated(): string | undefined {
    if (!this.checkpoint.notes.wrote || (mayRepeat(this.ticket) && !this.teardownFailed)) return undefined;
    const writes = this.attempts.flatMap((made) => made.writes).map(({ method, url }) => `${method} ${url}`);
    const changed = writes.length > 0 ? `has changed data (${writes.join(', ')})` : 'may have changed data';
    return `It is not repeated: it ${changed}, and ${this.teardownFailed ? 'its teardown failed' : 'the ticket has no setup'}.${this.teardownFailed ? '' : ` ${REMEDY}`}`;
  }

  /** Its attempts, each with its job and the tokens that this has used so far. */
  get records(): Attempt[] {
    return this.attempts.map((attempt) => ({ ...attempt, ...this.jobs.get(attempt.task) }));
  }

  /** A ticket's device replaces the config's viewport, which would otherwise outrank the device's own. */
  get emulation(): ResolvedEmulation {
    const { browser } = this.ticket;
    return resolveEmulation({
      ...this.runContext.project.config.browser,
      ...(browser.device && { viewport: undefined }),
      ...browser,
    });
  }

  /** Only a ticket that tests login may type its role's credentials. */
  get credential(): StepOptions['credential'] | undefined {
    const { testsLogin, role } = this.ticket;
    // A visitor who signs up makes a password up, and has no other.
    if (testsLogin && !role)
      return (which) => Promise.reject(new Error(`This ticket has no role, and so no ${which}.`));
    return testsLogin && role ? (which) => this.runContext.logins.credential(role, which) : undefined;
  }

  noteJob(task: string, job: { jobId: string; usage: Usage }): void {
    const before = this.jobs.get(task)?.usage ?? NO_USAGE;
    this.jobs.set(task, job);
    this.runContext.tokens += job.usage.input + job.usage.output - before.input - before.output;
    const { input, output } = totalUsage([...this.jobs.values()]);
    this.runContext.emit({ type: 'tokens', id: this.ticket.id, tokens: input + output });
  }

  /** A write that cannot be noted is not sent. The run then ends, or the page's error would count against the app. */
  noteWrite(): void {
    try {
      if (!this.checkpoint.notes.wrote) this.checkpoint.note({ wrote: true });
    } catch (error) {
      this.runContext.halt(error);
      throw error;
    }
  }

  /** Names an attempt, and with that its folders. A replay is named after the attempt that it is `of`. */
  nextTask(of?: string): string {
    if (of) return `${of}/replay-${this.attempts.filter(({ task }) => task.startsWith(`${of}/`)).length + 1}`;
    const tasks = this.checkpoint.notes.tasks + 1;
    this.checkpoint.note({ tasks });
    return tasks === 1 ? this.ticket.id : `${this.ticket.id}.${tasks}`;
  }

  warn(text: string): void {
    if (this.warnings.includes(text)) return;
    this.warnings.push(text);
    this.runContext.tell(`${this.ticket.id}: ${text}`);
  }

  /** A path as the record has it: from the project's root. */
  relative(file: string): string {
    return path.relative(this.runContext.project.root, file);
  }
}
