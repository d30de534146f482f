import path from 'node:path';
import type { Ticket } from '../project/ticket.js';
import type { Attempt, Cause } from '../record/schema.js';
import type { Rig } from './rig.js';
import { Slate } from './slate.js';

export interface Fault {
  cause: Cause;
  message: string;
}

/** One ticket's way through a run: its attempts so far, and whether another is safe. */
export class Trial {
  readonly attempts: Attempt[] = [];
  readonly warnings: string[] = [];
  /** Jobs that have given their verdicts and are still closing. */
  readonly closing: Promise<void>[] = [];
  readonly slate: Slate;
  readonly startedAt = Date.now();
  teardownFailed = false;
  /** The login that its latest setup or teardown was given. */
  statePath?: string;

  constructor(
    readonly rig: Rig,
    readonly ticket: Ticket,
  ) {
    this.slate = new Slate(rig.dir, ticket.id);
  }

  /** Data is changed twice only where `setup` gives each attempt its own start, and nothing was left lying. */
  get mayRepeat(): boolean {
    return !this.slate.notes.wrote || (this.ticket.setup !== undefined && !this.teardownFailed);
  }

  /** A write that cannot be noted is not sent. The run then ends, or the page's error would count against the app. */
  noteWrite(): void {
    try {
      if (!this.slate.notes.wrote) this.slate.note({ wrote: true });
    } catch (error) {
      this.rig.halt(error);
      throw error;
    }
  }

  nextTask(): string {
    const tasks = this.slate.notes.tasks + 1;
    this.slate.note({ tasks });
    return tasks === 1 ? this.ticket.id : `${this.ticket.id}.${tasks}`;
  }

  warn(text: string): void {
    if (this.warnings.includes(text)) return;
    this.warnings.push(text);
    this.rig.emit({ type: 'notice', text: `${this.ticket.id}: ${text}` });
  }

  enter(stage: string): void {
    this.rig.emit({ type: 'stage', id: this.ticket.id, stage });
  }

  /** A path as the record has it: from the project's root. */
  relative(file: string): string {
    return path.relative(this.rig.project.root, file);
  }
}
