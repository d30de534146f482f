import { existsSync, readFileSync, rmSync } from 'node:fs';
import path from 'node:path';
import * as z from 'zod';
import { UsageError } from '../../errors.js';
import { parseJson } from '../../or-undefined.js';
import { ticketResultSchema } from '../../record/schema.js';
import { writeWhole } from '../../record/store.js';

export const notesSchema = z.object({
  version: z.literal(1),
  /** How many attempts have had a name. */
  tasks: z.int(),
  /** A write may have reached the app. */
  wrote: z.boolean(),
  /** The variables of an attempt whose teardown has not run yet. */
  owesTeardown: z.record(z.string(), z.string()).optional(),
  result: ticketResultSchema.optional(),
});

export type CheckpointNotes = z.infer<typeof notesSchema>;

/** What must be known of a ticket if the process is killed. Each change is on disk before the thing that it notes. */
export class TicketCheckpoint {
  onNote: ((notes: CheckpointNotes) => void) | undefined;
  notes: Readonly<CheckpointNotes>;
  private readonly file: string;

  constructor(runDir: string, ticketId: string) {
    this.file = path.join(runDir, 'progress', `${ticketId}.json`);
    this.notes = existsSync(this.file) ? this.read() : { version: 1, tasks: 0, wrote: false };
  }

  static clearAll(runDir: string): void {
    rmSync(path.join(runDir, 'progress'), { recursive: true, force: true });
  }

  note(change: Partial<CheckpointNotes>): void {
    const notes = { ...this.notes, ...change };
    writeWhole(this.file, JSON.stringify(notes));
    this.notes = notes;
    this.onNote?.(this.notes);
  }

  private read(): CheckpointNotes {
    const notes = notesSchema.safeParse(parseJson(readFileSync(this.file, 'utf8'))).data;
    if (notes) return notes;
    throw new UsageError(
      `${this.file} is cut short or damaged, so it is not known whether its ticket changed data.`,
      "Look at the app's data. Then delete the file and resume, which tests that ticket again.",
    );
  }
}
