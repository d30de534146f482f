import { mkdir, readFile } from 'node:fs/promises';
import path from 'node:path';
import * as z from 'zod';
import { codeOf, messageOf, UsageError } from '../../errors.js';
import { replaceFile } from '../../replace-file.js';
import { entrySchema } from './entry.js';

export const RECORDING_VERSION = 2;

export const recordingSchema = z.object({
  version: z.literal(RECORDING_VERSION),
  /** The ticket's id. */
  ticket: z.string(),
  title: z.string(),
  /** A hash of all that the ticket asked for when it was recorded. */
  fingerprint: z.string(),
  emulation: z.object({
    viewport: z.object({ width: z.int().positive(), height: z.int().positive() }),
    device: z.string().optional(),
    locale: z.string(),
    timezone: z.string(),
    geolocation: z.object({ latitude: z.number(), longitude: z.number(), accuracy: z.number().optional() }).optional(),
    permissions: z.array(z.string()).optional(),
  }),
  /** Its steps change data that they do not put back. */
  leavesData: z.literal(true).optional(),
  /** One without a verdict is not recorded. */
  criteria: z.array(
    z.object({
      text: z.string(),
      verdict: z.enum(['pass', 'fail']).optional(),
      notLiteral: z.string().optional(),
      reading: z.string().optional(),
    }),
  ),
  /** The cases. Each part is replayed in a browser of its own, between the ticket's setup and teardown. */
  parts: z.array(z.array(entrySchema)),
});

export type Recording = z.infer<typeof recordingSchema>;

/** Version 1 had the entries of one attempt, with no case opened. */
export function migrateRecording(data: unknown): unknown {
  const old = z.looseObject({ version: z.literal(1), entries: z.unknown().optional() }).safeParse(data).data;
  return old ? { ...old, version: RECORDING_VERSION, parts: [old.entries] } : data;
}

const RECORD_AGAIN = 'Restore it from version control, or delete it and run `qa fanout` to record the ticket again.';

/** Undefined if there is none. */
export async function readRecording(file: string): Promise<Recording | undefined> {
  let data: unknown;
  try {
    data = JSON.parse(new TextDecoder().decode(await readFile(file)));
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return undefined;
    throw new UsageError(`${file} cannot be read as a recording: ${messageOf(error)}`, RECORD_AGAIN);
  }
  const { version = 0 } = z.object({ version: z.number() }).safeParse(data).data ?? {};
  if (version > RECORDING_VERSION) {
    throw new UsageError(
      `${file} has version ${version}, and this qa-fanout reads ${RECORDING_VERSION}.`,
      'Update qa-fanout.',
    );
  }
  const parsed = recordingSchema.safeParse(migrateRecording(data));
  if (parsed.success) return parsed.data;
  const [issue] = parsed.error.issues;
  throw new UsageError(`${file} is not a valid recording: ${issue!.path.join('.')}: ${issue!.message}`, RECORD_AGAIN);
}

function oneLine(value: unknown): string {
  return JSON.stringify(value, undefined, 1)
    .replace(/\n */g, ' ')
    .replace(/"(?:[^"\\]|\\.)*"|\[ | \]/g, (piece) => piece.trim());
}

/** Writes one line for each criterion, case, step and check, in the schema's key order, so that a diff shows what changed. */
export async function writeRecording(file: string, recording: Recording): Promise<void> {
  const { criteria, parts, ...head } = recordingSchema.parse(recording);
  const lines = (items: unknown[]): string => `[\n${items.map((item) => `    ${oneLine(item)}`).join(',\n')}\n  ]`;
  const fields = [
    ...Object.entries(head)
      .filter(([, value]) => value !== undefined)
      .map(([key, value]) => `  "${key}": ${oneLine(value)}`),
    `  "criteria": ${lines(criteria)}`,
    `  "parts": [${parts.map(lines).join(', ')}]`,
  ];
  await mkdir(path.dirname(file), { recursive: true });
  replaceFile(file, `{\n${fields.join(',\n')}\n}\n`);
}
