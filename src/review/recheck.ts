import path from 'node:path';
import { UsageError } from '../errors.js';
import { loadPlan } from '../project/load.js';
import { mayRepeat } from '../project/tickets/ticket.js';
import type { Opinion, TicketResult } from '../record/schema.js';
import { newRunId, readRun } from '../record/store.js';
import type { RunEvent } from '../run/events.js';
import { readJournal } from '../run/attempt/journal-file.js';
import { owning } from '../run/scheduling/owns.js';
import { resolveEmulation } from '../browser/chromium/emulation.js';
import { keepCriteria, criteriaIn } from '../proof/recording/cases.js';
import type { ReplayOptions } from '../proof/recording/replay.js';
import { redactRecord } from '../redact/record.js';
import { runAttempt } from '../run/attempt/attempt.js';
import { recordingActor } from '../run/attempt/recording-actor.js';
import { replayResultOf } from '../verdict/opinions.js';
import { RunContext } from '../run/run-context.js';
import { TicketRun } from '../run/ticket/ticket-run.js';
import { OtherAddressError } from './rechecks.js';
import { ticketOf } from './update.js';

export interface RecheckOptions {
  root: string;
  runId: string;
  ticketId: string;
  /** Go ahead even if the project now names another address than the run tested. */
  here?: boolean;
  headed?: boolean;
  pause?: ReplayOptions['pause'];
  signal: AbortSignal;
  emit?: (event: RunEvent) => void;
}

/** Replays a ticket's checks from a run, with a fresh login. Gives the ticket with the results added, and saves nothing. */
export async function recheck(options: RecheckOptions): Promise<TicketResult> {
  const { root, ticketId, headed, pause, signal, emit = () => {} } = options;
  const run = readRun(root, options.runId);
  const result = ticketOf(run, ticketId);
  const { project, tickets } = await loadPlan(root, { targets: [result.file] });
  const ticket = tickets.find(({ id }) => id === ticketId);
  if (!ticket) throw new UsageError(`${result.file} no longer holds the ticket ${ticketId}.`, 'Put it back.');
  // The run's own address is never used instead: its record may come from elsewhere, and logins would go there.
  const baseUrl =
    new URL(project.config.baseUrl).href === URL.parse(run.baseUrl)?.href ? undefined : project.config.baseUrl;
  if (baseUrl && !options.here) throw new OtherAddressError(run, baseUrl);
  if (!mayRepeat(ticket) && result.attempts.some(({ writes }) => writes.length > 0)) {
    throw new UsageError(
      `${ticketId} changes data and has no setup, so it is not run twice.`,
      'Give it a setup and a teardown, or `repeatable: true`, or look at the app yourself.',
    );
  }

  // Each criterion is measured with the checks of the first agent that made any, or else with the recording's.
  const measured = (opinion: Opinion): boolean =>
    opinion.checks.some((check) => check.withdrawn === undefined && check.outcome !== 'unknown');
  const tasks = result.criteria.map(({ opinions }) => {
    const usable = opinions.filter(measured);
    return (usable.find(({ by }) => by !== 'recording') ?? usable[0] ?? opinions.find(({ by }) => by === 'recording'))
      ?.task;
  });
  const journals = result.attempts.flatMap(({ task, journal }) =>
    journal && tasks.includes(task) ? { task, journal } : [],
  );
  if (journals.length === 0)
    throw new UsageError(
      `${ticketId} has no checks to replay in run ${run.runId}.`,
      `Test it again with \`qa fanout ${ticketId}\`.`,
    );

  const dir = path.join(project.root, run.dir, 'rechecks', newRunId());
  const settings = { recordings: 'only', verify: false, probe: 'quick', headed } as const;
  const runContext = new RunContext(project, run.runId, dir, settings, { signal, emit });
  const ticketRun = new TicketRun(runContext, ticket);
  const criteria = structuredClone(result.criteria);
  const shown = pause && ((check: Parameters<typeof pause>[0]) => pause(redactRecord(runContext.redactor, check)));

  async function replay(task: string, journal: string): Promise<void> {
    const saved = readJournal(path.resolve(project.root, journal));
    const numbers = criteriaIn(saved.entries).filter((number) => tasks[number - 1] === task);
    const entries = keepCriteria(saved.entries, numbers);
    const plan = { kind: 'replay', criteria: numbers, entries, emulation: resolveEmulation(saved.emulation) } as const;
    const actor = recordingActor(ticketRun, entries, { screenshots: 'checks', pause: shown });
    const attempt = await runAttempt(ticketRun, plan, actor);
    const at = new Date().toISOString();
    for (const number of numbers)
      criteria[number - 1]?.rechecks.push({ ...replayResultOf(attempt, number), at, baseUrl });
  }

  try {
    await runContext.signIn(ticket.role);
    await owning(runContext, ticket, async () => {
      for (const { task, journal } of journals) if (!ticketRun.notRepeated) await replay(task, journal);
    });
  } finally {
    await runContext.close();
  }
  return {
    ...result,
    criteria,
    warnings: [...new Set([...result.warnings, ...redactRecord(runContext.redactor, ticketRun.warnings)])],
  };
}
