import * as z from 'zod';
import type { TicketResult } from '../record/schema.js';

/** The events that a worker passes on to its submitter. */
export const progressSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('notice'), text: z.string() }),
  /** A ticket has reached a new stage, such as "agent" or "replay". */
  z.object({ type: z.literal('stage'), id: z.string(), stage: z.string() }),
  z.object({ type: z.literal('action'), id: z.string(), action: z.string() }),
  z.object({ type: z.literal('tokens'), id: z.string(), tokens: z.number() }),
]);

/** What a run tells whoever watches it. */
export type RunEvent =
  | { type: 'begin'; runId: string; total: number; done: number }
  | z.infer<typeof progressSchema>
  | { type: 'done'; id: string; result?: TicketResult; probe?: boolean };
