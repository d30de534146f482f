// All that passes through Redis. It names tickets and never carries what a worker would run or sign in with.
import * as z from 'zod';
import { recordingSchema } from '../proof/recording/file.js';
import { ticketResultSchema, pastSchema } from '../record/schema.js';
import { progressSchema } from '../run/events.js';
import { notesSchema } from '../run/ticket/checkpoint.js';

export const PROTOCOL = 1;

const version = z.literal(PROTOCOL);
/** `RedisChannel` adds this to all that it writes, and requires it of the notices, messages and answers that it reads. */
export const stampSchema = z.object({ version });
const name = z.string().regex(/^[\w.-]{1,80}$/);
const notes = notesSchema.omit({ result: true });

/** A live worker. Every version reads this, to be able to say that it cannot read the rest. */
export const presenceSchema = z.object({ version: z.int(), worker: name });

/** A live submitter's run. A run that is resumed makes a new submission. */
export const noticeSchema = z.object({
  runId: name,
  terms: z.record(z.string(), z.string()),
  settings: z.object({
    recordings: z.enum(['prefer', 'ignore', 'only']),
    verify: z.boolean(),
    probe: z.enum(['agent', 'quick']),
  }),
});

/** The data of a BullMQ job. */
export const orderSchema = z.object({ version, submission: name, ticket: z.string(), digest: z.string() });

/** A result with its evidence, in base64 by path from `dir`. */
export const bundleSchema = z.object({
  result: ticketResultSchema,
  dir: z.string(),
  files: z.record(z.string(), z.string()),
});

/** What a BullMQ job returns. */
export const replySchema = z.discriminatedUnion('type', [
  z.object({ version, type: z.literal('tested'), bundle: bundleSchema, recording: recordingSchema.optional() }),
  /** The ticket needs an agent, and the budget is spent. */
  z.object({ version, type: z.literal('unpaid') }),
  /** No submitter was waiting for it. */
  z.object({ version, type: z.literal('dropped') }),
]);

/** A claim is one worker's one go at a ticket. */
const claimed = { ticket: z.string(), claim: name };

const saidSchema = z.discriminatedUnion('type', [
  /** Asks for the ticket's handover. */
  z.object({ type: z.literal('start'), ...claimed }),
  /** Asks for leave to start an agent. */
  z.object({ type: z.literal('admit'), ...claimed }),
  /** `final`: nothing of the claim is running any more. */
  z.object({ type: z.literal('notes'), ...claimed, notes, final: z.boolean() }),
  /** Without a ticket, it refuses the whole run. */
  z.object({ type: z.literal('refusal'), ticket: z.string().optional(), reason: z.string() }),
  /** Another claim holds the ticket, or an entry of its `owns`. */
  z.object({ type: z.literal('waiting'), ticket: z.string() }),
  z.object({ type: z.literal('probe'), bundle: bundleSchema }),
  /** `spent` counts the tokens of the whole session. */
  z.object({ type: z.literal('event'), event: progressSchema, session: name, spent: z.number() }),
]);

/** From a worker to a submitter. */
export const workerMessageSchema = z.object({ worker: name, said: saidSchema });

/** From a submitter to a worker that asked. */
export const answerSchema = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('briefing'),
    notes,
    past: pastSchema.optional(),
    recording: recordingSchema.optional(),
    overBudget: z.boolean(),
  }),
  z.object({ type: z.literal('admission'), granted: z.boolean() }),
  /** The ticket has a result, or a later claim. */
  z.object({ type: z.literal('void') }),
]);

export type Presence = z.infer<typeof presenceSchema>;
export type Notice = z.infer<typeof noticeSchema>;
export type Order = z.infer<typeof orderSchema>;
export type ResultBundle = z.infer<typeof bundleSchema>;
export type WorkerReply = z.infer<typeof replySchema>;
export type Said = z.infer<typeof saidSchema>;
export type WorkerRefusal = Extract<Said, { type: 'refusal' }>;
export type WorkerQuestion = Extract<Said, { type: 'start' | 'admit' }>;
export type WorkerMessage = z.infer<typeof workerMessageSchema>;
export type SubmitterAnswer = z.infer<typeof answerSchema>;
export type TicketHandover = Extract<SubmitterAnswer, { type: 'briefing' }>;
