import path from 'node:path';
import { UsageError } from '../errors.js';
import { findRoot, loadPlan } from '../project/load.js';
import type { Opinion, TicketResult } from '../record/schema.js';
import { newRunId, readRun } from '../record/store.js';
import type { RunEvent } from './events.js';
import { readJournal } from './journal-file.js';
import { owning } from './owns.js';
import { replayJournal, type ReplayPlan } from './replay-attempt.js';
import { Rig } from './rig.js';
import { Trial } from './trial.js';

export interface RecheckOptions {
  cwd: string;
  runId?: string;
  ticketId: string;
  headed?: boolean;
  pause?: ReplayPlan['pause'];
  signal?: AbortSignal;
  emit?: (event: RunEvent) => void;
}

/** Replays a ticket's checks from a run, with a fresh login. Gives the ticket with the results added, and saves nothing. */
export async function recheck(options: RecheckOptions): Promise<TicketResult> {
  const { cwd, ticketId, headed, pause, signal = new AbortController().signal, emit = () => {} } = options;
  const root = findRoot(cwd);
  const run = readRun(root, options.runId);
  const result = run.tickets.find(({ id }) => id === ticketId);
  if (!result)
    throw new UsageError(`Run ${run.runId} has no result for "${ticketId}".`, 'Name another run with --run.');
  const { project, tickets } = await loadPlan(root, { targets: [result.file] });
  const ticket = tickets.find(({ id }) => id === ticketId);
  if (!ticket) throw new UsageError(`${result.file} no longer holds the ticket ${ticketId}.`, 'Put it back.');
  if (!ticket.setup && result.attempts.some(({ writes }) => writes.length > 0)) {
    throw new UsageError(
      `${ticketId} changes data and has no setup, so it is not run twice.`,
      'Give it a setup and a teardown, or look at the app yourself.',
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
  const rig = new Rig({
    project,
    runId: run.runId,
    dir,
    signal,
    emit,
    settings: { recordings: 'only', verify: false, probe: 'quick', headed },
  });
  const trial = new Trial(rig, ticket);
  const criteria = structuredClone(result.criteria);
  try {
    await rig.signIn(ticket.role);
    await owning(
      project.root,
      ticket.owns,
      { signal, onWait: (entry) => trial.enter(`waiting for ${entry}`) },
      async () => {
        for (const { task, journal } of journals) {
          if (!trial.mayRepeat) break;
          const plan = { kind: 'replay', name: () => trial.nextTask(), screenshots: 'all', pause } as const;
          const { results } = await replayJournal(trial, readJournal(path.resolve(project.root, journal)), plan);
          for (const [number, { outcome, detail, checks }] of results) {
            if (tasks[number - 1] === task)
              criteria[number - 1]?.rechecks.push({ outcome, detail, checks, at: new Date().toISOString() });
          }
        }
      },
    );
  } finally {
    await rig.close();
  }
  return { ...result, criteria, warnings: [...new Set([...result.warnings, ...trial.warnings])] };
}
