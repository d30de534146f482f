import { z } from 'zod';
import { ConflictError } from '../../errors.js';
import { decisionSchema, verdictSchema, type TicketResult } from '../../record/schema.js';
import { readRunFile, runFile } from '../../record/store.js';
import { saveDecisions } from '../decisions.js';
import { withRechecks } from '../rechecks.js';
import { assertChangeable, ticketOf, updateTicket } from '../update.js';
import type { JobRow, RunAnswer, RunList } from '../../report/page/protocol.js';
import { liveState, runLister, runStamp } from './run-list.js';

/** What the page needs from folders that this one may not import. */
export interface UiServices {
  root: string;
  reviewer: string;
  listJobs(): Promise<JobRow[]> | JobRow[];
  jobLog(jobId: string): Promise<string[]> | string[];
  /** Replays a ticket, and returns it with its re-checks added. */
  recheck(runId: string, ticketId: string, here?: boolean): Promise<TicketResult>;
}

export interface Route {
  /** A tag for the answer that is cheaper to get than the answer. */
  stamp?(id: string): string;
  answer(id: string, body: unknown): unknown;
}

const recheckSchema = z.object({ ticketId: z.string(), here: z.boolean().optional() });
const rulingSchema = z.object({
  ticketId: z.string(),
  criterion: z.int().positive(),
  seen: verdictSchema,
  verdict: decisionSchema.shape.verdict,
  reason: z.string(),
  accept: z.boolean().optional(),
});

/** Keyed by method and name. A request is `api/<name>` or `api/<name>/<id>`. */
export function apiRoutes(services: UiServices): Map<string, Route> {
  const { root, reviewer } = services;
  const listRuns = runLister(root);
  let rechecking: string | undefined;

  function showRun(runId: string): RunAnswer {
    const run = readRunFile(runFile(root, runId));
    return { run, state: liveState(root, runId, run.state) };
  }

  function saveRuling(runId: string, body: unknown): Promise<TicketResult> {
    const { ticketId, ...ruling } = rulingSchema.parse(body);
    return saveDecisions(root, runId, ticketId, reviewer, [ruling]);
  }

  async function recheck(runId: string, body: unknown): Promise<TicketResult> {
    const { ticketId, here } = recheckSchema.parse(body);
    assertChangeable(root, runId);
    ticketOf(showRun(runId).run, ticketId);
    // Two at once could work on the same test data.
    if (rechecking) throw new ConflictError(`${rechecking} is being re-checked.`, 'Wait for that to end.');
    rechecking = ticketId;
    try {
      const measured = await services.recheck(runId, ticketId, here);
      return await updateTicket(root, runId, ticketId, (current) => withRechecks(current, measured));
    } finally {
      rechecking = undefined;
    }
  }

  return new Map<string, Route>([
    ['GET runs', { answer: (): RunList => ({ reviewer, ...listRuns() }) }],
    ['GET run', { stamp: (runId) => runStamp(root, runId), answer: showRun }],
    ['GET jobs', { answer: () => services.listJobs() }],
    ['GET log', { answer: (jobId) => services.jobLog(jobId) }],
    ['POST decision', { answer: saveRuling }],
    ['POST recheck', { answer: recheck }],
  ]);
}
