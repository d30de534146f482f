import * as z from 'zod';
import { ConflictError } from '../../errors.js';
import type { TicketResult } from '../../record/schema.js';
import { listRunIds, readRunFile, runFile } from '../../record/store.js';
import { compareRuns, type Comparison, type RunOutline } from '../../report/compare.js';
import { historyOf, outlineOf, readOutline } from '../../report/outline.js';
import { saveDecisions, decisionInputSchema } from '../decisions.js';
import { withRechecks } from '../rechecks.js';
import { assertChangeable, ticketOf, updateTicket } from '../update.js';
import type { JobRow, LogLine, RunAnswer, RunList } from '../../report/page/protocol.js';
import { liveState, runLister, runStamp } from './run-list.js';

/** What the page needs from folders that this one may not import. */
export interface UiServices {
  root: string;
  reviewer: string;
  listJobs(): Promise<JobRow[]> | JobRow[];
  jobLog(jobId: string): Promise<LogLine[]> | LogLine[];
  /** Replays a ticket, and returns it with its re-checks added. */
  recheck(runId: string, ticketId: string, here?: boolean): Promise<TicketResult>;
}

export interface Route {
  /** A tag for the answer that is cheaper to get than the answer. */
  stamp?(id: string): string;
  answer(id: string, body: unknown): unknown;
}

const recheckSchema = z.object({ ticketId: z.string(), here: z.boolean().optional() });
const rulingSchema = decisionInputSchema.extend({ ticketId: z.string() });

/** Keyed by method and name. A request is `api/<name>` or `api/<name>/<id>`. */
export function apiRoutes(services: UiServices): Map<string, Route> {
  const { root, reviewer } = services;
  const listRuns = runLister(root);
  let rechecking: string | undefined;

  function showRun(runId: string): RunAnswer {
    const run = readRunFile(runFile(root, runId));
    return { run, state: liveState(root, runId, run.state), history: historyOf(root, run) };
  }

  /** The two ids come with a slash between them, which no id has. */
  function compare(ids: string): Comparison {
    const [first = '', second = ''] = ids.split('/');
    // Read afresh, a missing or damaged run says what is wrong with it.
    const read = (runId: string): RunOutline =>
      readOutline(root, runId) ?? outlineOf(readRunFile(runFile(root, runId)));
    return compareRuns(read(first), read(second));
  }

  async function listJobs(): Promise<JobRow[]> {
    const jobs = await services.listJobs();
    const parents = new Set(jobs.map(({ parent }) => parent));
    const tickets = new Map<string, JobRow['ticket']>();
    for (const runId of listRunIds(root).filter((id) => parents.has(`run:${id}`))) {
      for (const { id, verdict, jobIds } of readOutline(root, runId)?.tickets ?? []) {
        for (const jobId of jobIds) tickets.set(jobId, { runId, id, verdict });
      }
    }
    return jobs.map((job) => ({ ...job, ticket: tickets.get(job.id) }));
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
    ['GET compare', { answer: compare }],
    ['GET jobs', { answer: listJobs }],
    ['GET log', { answer: (jobId) => services.jobLog(jobId) }],
    ['POST decision', { answer: saveRuling }],
    ['POST recheck', { answer: recheck }],
  ]);
}
