// Recordings that a shard or a worker made for this checkout. Apart from recordings.ts, which loads Playwright.
import { migrateRecording, recordingSchema, writeRecording } from '../../proof/recording/file.js';
import type { TicketResult } from '../../record/schema.js';
import { recordingPath } from '../../record/store.js';

/** Whether testing the ticket wrote its recording. */
export function madeRecording({ recording }: TicketResult): boolean {
  return recording === 'saved' || recording === 'repaired';
}

/** Saves a recording that came from another machine, if it is the one that the result speaks of. */
export async function adoptRecording(root: string, result: TicketResult, data: unknown): Promise<TicketResult> {
  if (!madeRecording(result)) return result;
  const recording = recordingSchema.safeParse(migrateRecording(data)).data;
  if (recording?.ticket !== result.id || recording.fingerprint !== result.fingerprint) {
    return { ...result, recording: 'none', warnings: [...result.warnings, 'Its recording did not come with it.'] };
  }
  await writeRecording(recordingPath(root, result.id), recording);
  return result;
}
