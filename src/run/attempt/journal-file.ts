import { readFileSync } from 'node:fs';
import * as z from 'zod';
import type { Emulation } from '../../browser/guarded.js';
import { messageOf, UsageError } from '../../errors.js';
import { emulationSchema } from '../../project/config/schema.js';
import { entrySchema, type Entry } from '../../proof/recording/entry.js';
import { writeWhole } from '../../record/store.js';

/** An attempt's cases as data, with the browser settings under which they were tried. `qa recheck` replays it. */
export interface Journal {
  emulation: Emulation;
  entries: readonly Entry[];
}

/** Version 1 opens no case, and needs no other change. */
const journalSchema = z.object({
  version: z.literal([1, 2]),
  emulation: emulationSchema,
  entries: z.array(entrySchema),
});

export function writeJournal(file: string, journal: Journal): void {
  writeWhole(file, `${JSON.stringify({ version: 2, ...journal })}\n`);
}

export function readJournal(file: string): Journal {
  try {
    return journalSchema.parse(JSON.parse(readFileSync(file, 'utf8')));
  } catch (error) {
    throw new UsageError(`${file} cannot be read: ${messageOf(error)}`, 'Test the ticket again with `qa fanout`.');
  }
}
