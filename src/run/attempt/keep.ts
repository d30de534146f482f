// The way out of an attempt: whatever it saw is redacted here, once, before anything judges, stores or shows it.
import path from 'node:path';
import type { BrowserEvent } from '../../browser/guarded.js';
import type { Variables } from '../../proof/text/variables.js';
import type { Attempt } from '../../record/schema.js';
import { NO_USAGE } from '../../record/totals.js';
import { mapRecord, redactRecord } from '../../redact/record.js';
import { errorsIn } from '../../verdict/errors-seen.js';
import type { AttemptResult } from '../../verdict/evidence.js';
import { standingEntries } from '../../verdict/opinions.js';
import type { TicketRun } from '../ticket/ticket-run.js';
import { writeJournal } from './journal-file.js';
import { leftBehind } from './left-behind.js';
import { startOf } from './start.js';

export interface FinishedAttempt {
  result: AttemptResult;
  /** Where the attempt's own events begin. */
  firstEvent?: number;
  variables?: Variables;
  finalUrl?: string;
  trace?: string;
  /** An error that ends the whole run. */
  fatal?: Error;
}

/** Adds an attempt to its ticket's record, and gives its evidence as others may see it. */
export function keepAttempt(ticketRun: TicketRun, finished: FinishedAttempt, startedAt: Date): AttemptResult {
  const { redactor, dir } = ticketRun.runContext;
  // A plan is made from what is redacted already, and the log redacts an event as it is read.
  const { plan, events, emulation, ...seen } = finished.result;
  const { finalUrl, trace, ...safe } = mapRecord(
    redactRecord(redactor, { ...seen, finalUrl: finished.finalUrl, trace: finished.trace }),
    (text, key) => (/^(screenshots?|trace)$/.test(key) ? ticketRun.relative(text) : text),
  );
  const result = { ...safe, plan, events, emulation };
  const { task, fault, conclusion } = result;

  const entries = plan.kind === 'recording' ? plan.entries : conclusion && !fault && standingEntries(result);
  const journal = entries ? path.join(dir, 'journals', `${task}.json`) : undefined;
  const record: Attempt = {
    task,
    kind: plan.kind,
    startedAt: startedAt.toISOString(),
    seconds: (Date.now() - startedAt.getTime()) / 1000,
    usage: NO_USAGE,
    summary: conclusion?.summary ?? '',
    fault,
    steps: result.steps.map(({ text }) => text),
    pictures: result.steps.some(({ screenshot }) => screenshot)
      ? result.steps.map(({ screenshot = '' }) => screenshot)
      : undefined,
    ...redactRecord(redactor, startOf(ticketRun.ticket, finished.variables ?? {}, result)),
    journal: journal && ticketRun.relative(journal),
    finalUrl,
    screenshots: [...result.screenshots],
    trace,
    undone: conclusion?.undone,
    ...trafficOf(events.slice(finished.firstEvent)),
  };
  if (record.writes.length > 0) record.leftBehind = leftBehind(ticketRun, result);
  ticketRun.attempts.push(record);
  if (journal && entries) writeJournal(journal, { emulation, entries });
  if (conclusion && !fault && record.writes.length > 0 && !record.undone && !ticketRun.ticket.teardown) {
    ticketRun.warn('It changed data, the agent does not say that it undid that, and the ticket has no teardown.');
  }
  return result;
}

function allowedIn(log: readonly BrowserEvent[]): Attempt['allowed'] {
  const listed = new Map<string, NonNullable<Attempt['allowed']>[number]>();
  for (const event of log) {
    if (event.type !== 'allowed' && (event.type !== 'refresh' || event.method === 'GET')) continue;
    const { method, url } = event;
    const reason = event.type === 'refresh' ? 'token refresh' : event.reason;
    const key = `${method} ${url} ${reason}`;
    listed.set(key, { method, url, reason, count: (listed.get(key)?.count ?? 0) + 1 });
  }
  return listed.size > 0 ? [...listed.values()] : undefined;
}

function trafficOf(
  log: readonly BrowserEvent[],
): Pick<Attempt, 'consoleErrors' | 'networkErrors' | 'writes' | 'refusals' | 'allowed'> {
  const refusals = log.filter((event) => event.type === 'refusal').map(({ type: _type, ...refusal }) => refusal);
  return {
    ...errorsIn(log),
    writes: log.filter((event) => event.type === 'write').map(({ method, url }) => ({ method, url })),
    allowed: allowedIn(log),
    refusals: [...new Map(refusals.map((refusal) => [`${refusal.reason} ${refusal.rule}`, refusal])).values()],
  };
}
