import { readFileSync } from 'node:fs';
import path from 'node:path';
import { z } from 'zod';
import type { Emulation } from '../browser/guarded.js';
import { messageOf, UsageError } from '../errors.js';
import { emulationSchema } from '../project/config-schema.js';
import { entrySchema, type Entry } from '../proof/journal.js';
import { writeWhole } from '../record/store.js';
import type { Trial } from './trial.js';

/** Steps and checks, with the browser settings under which they were taken. */
export interface Journal {
  emulation: Emulation;
  entries: Entry[];
}

const journalSchema = z.object({ version: z.literal(1), emulation: emulationSchema, entries: z.array(entrySchema) });

/** Keeps an attempt's journal in the run's folder, and gives its path for the record. */
export function writeJournal(trial: Trial, task: string, journal: Journal): string {
  const file = path.join(trial.rig.dir, 'journals', `${task}.json`);
  writeWhole(file, `${JSON.stringify({ version: 1, ...journal })}\n`);
  return trial.relative(file);
}

export function readJournal(file: string): Journal {
  try {
    return journalSchema.parse(JSON.parse(readFileSync(file, 'utf8')));
  } catch (error) {
    throw new UsageError(`${file} cannot be read: ${messageOf(error)}`, 'Test the ticket again with `qa fanout`.');
  }
}
