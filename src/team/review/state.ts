import * as z from 'zod';
import { baselineSchema } from '../checkout.js';
import { TEAM_VERSION } from '../store.js';
import type { Ticket } from '../../project/tickets/ticket.js';
import type { Crew } from '../crew.js';

export const findingSchema = z.strictObject({
  file: z.string().nullable(),
  line: z.number().nullable(),
  text: z.string().describe('What is wrong, and how to see it'),
});

const answerSchema = z.object({ action: z.enum(['fixed', 'declined', 'unanswered']), reason: z.string() });

const roundSchema = z.object({
  jobId: z.string(),
  approved: z.boolean(),
  summary: z.string(),
  commands: z.int(),
  findings: z.array(findingSchema.extend({ answer: answerSchema.optional() })),
});

const ticketRunSchema = z.object({
  /** `undecided`: blocked, disputed, or a verdict that no replay proves. */
  verdict: z.enum(['pass', 'fail', 'undecided']),
  report: z.string(),
  /** The criteria that did not pass. */
  open: z.array(z.object({ text: z.string(), reason: z.string() })),
  /** The numbers of the criteria that did not count. */
  quarantined: z.array(z.int()).optional(),
  /** Of the proven failures only. */
  evidence: z.array(
    z.object({
      criterion: z.string(),
      url: z.string().optional(),
      steps: z.array(z.string()),
      checks: z.array(
        z.object({
          description: z.string(),
          expected: z.string(),
          found: z.string(),
          screenshot: z.string().optional(),
        }),
      ),
      errors: z.array(z.string()),
    }),
  ),
});

export const reviewStateSchema = z.object({
  version: z.literal(TEAM_VERSION),
  dir: z.string(),
  /** Of the task and the ticket's id. Only the same work is resumed. */
  fingerprint: z.string(),
  /** Absent once there is nothing to resume. */
  next: z.enum(['implement', 'review', 'fix', 'ticket', 'repair']).optional(),
  /** The checkout before the implementer began. */
  start: baselineSchema,
  /** The checkout as the latest reviewer got it. */
  reviewed: baselineSchema.optional(),
  implementer: z.string().optional(),
  reviewer: z.string().optional(),
  summary: z.string(),
  openQuestions: z.array(z.string()),
  rounds: z.array(roundSchema),
  /** Reviews that were thrown away. */
  discarded: z.array(z.object({ jobId: z.string(), reason: z.string() })),
  /** Folders with the earlier versions of files that changed during a review. */
  setAside: z.array(z.string()),
  ticketRuns: z.array(ticketRunSchema),
});

export type ReviewState = z.infer<typeof reviewStateSchema>;
export type ReviewStep = NonNullable<ReviewState['next']>;
export type Round = z.infer<typeof roundSchema>;
export type GateResult = z.infer<typeof ticketRunSchema>;

/** `open`: a limit was reached. `undecided`: a person must look at the ticket's run. */
export type ReviewOutcome = 'approved' | 'proven' | 'open' | 'undecided' | 'failed' | 'stopped';

/** How a step ended the loop. With `resumable`, the same command takes that step again. */
export interface End {
  outcome: ReviewOutcome;
  reason: string;
  resumable?: boolean;
}

/** The ticket that the work must pass in a browser. */
export interface TicketGate extends Pick<Ticket, 'id' | 'title' | 'description' | 'criteria'> {
  /** The project's `.qa` folder. */
  home: string;
  /** The files and folders that decide the verdict, `home` among them. Jobs can only read them. */
  sealed: string[];
  /** Runs the ticket against the checkout as it is now. `dir` is a folder for logs. */
  run(dir: string, signal: AbortSignal): Promise<GateResult>;
}

export type Seal = Map<string, string>;

export interface ReviewOptions {
  efforts: { implementer: string; reviewer: string };
  /** Bounds both the reviews in a row that ask for changes, and the runs of the ticket that fail. */
  rounds: number;
  ticket?: TicketGate;
  fresh?: boolean;
}

export interface ReviewLoop extends ReviewOptions {
  crew: Crew;
  task: string;
  roots: string[];
  state: ReviewState;
  seal?: Seal;
  /** How many this process has taken. */
  steps: number;
  save(): void;
}
