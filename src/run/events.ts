import type { TicketResult } from '../record/schema.js';

/** What a run tells whoever watches it. */
export type RunEvent =
  | { type: 'begin'; runId: string; total: number; done: number }
  | { type: 'notice'; text: string }
  /** A ticket has reached a new stage, such as "agent" or "replay". */
  | { type: 'stage'; id: string; stage: string }
  | { type: 'action'; id: string; action: string }
  | { type: 'tokens'; id: string; tokens: number }
  | { type: 'done'; id: string; result?: TicketResult; probe?: boolean };
