import { z } from 'zod';
import { emulationSchema, ruleSchema } from '../config/schema.js';
import { sourceSchema } from './sources/source.js';

const text = z.string().min(1);

export const ticketSchema = z.object({
  id: text,
  title: text,
  description: z.string(),
  /** Empty while the ticket waits for some. */
  criteria: z.array(text),
  /** A model drafted the criteria, and nobody has reviewed them. */
  unreviewed: z.boolean().optional(),
  source: sourceSchema.optional(),
  /** From the project's root. */
  file: z.string(),
  line: z.int(),
  /** The first of its users that signs in. Absent on a site without roles, and for a signed-out visitor. */
  role: text.optional(),
  /** Its users, where there are several or one is signed out. It starts as the first. */
  roles: z.array(text).optional(),
  url: text.optional(),
  tags: z.array(text),
  /** What the agent may change, in words. Empty: the ticket is read-only. */
  changes: z.array(text),
  /** The only routes that those changes may use. Absent: any of the app's. */
  writes: z.array(ruleSchema).optional(),
  owns: z.array(text),
  setup: text.optional(),
  teardown: text.optional(),
  /** Its changes may be made again, though it has no setup. */
  repeatable: z.boolean().optional(),
  /** Why its verdicts, or those of the criteria with these numbers, do not set the exit code. */
  quarantine: z.union([text, z.record(z.string(), text)]).optional(),
  /** The ticket tests signing in, signing out or a password form, and gets a throwaway login. */
  testsLogin: z.boolean(),
  /** Files that the agent may upload, from the project's root. */
  uploads: z.array(text),
  /** The verdict that its author expects: one for the ticket, or one for each criterion. */
  expect: z.union([z.enum(['pass', 'fail']), z.array(z.enum(['pass', 'fail']))]).optional(),
  browser: emulationSchema,
});

export type Ticket = z.infer<typeof ticketSchema>;

/** Whether a ticket's changes may be made more than once: by a replay, a second agent or a spec. */
export function mayRepeat({ setup, repeatable }: Pick<Ticket, 'setup' | 'repeatable'>): boolean {
  return setup !== undefined || repeatable === true;
}

export function whoWrites(tickets: Ticket[]): string {
  const writers = tickets.filter(({ changes }) => changes.length > 0).map(({ id }) => id);
  return writers.length > 0 ? `May change data: ${writers.join(', ')}` : 'Every ticket is read-only.';
}
