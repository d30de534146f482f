import { InvalidArgumentError, type Command } from 'commander';
import { UsageError } from '../errors.js';
import { findRoot, loadPlan, type Plan } from '../project/load.js';
import type { Project } from '../project/project.js';
import type { Run } from '../record/schema.js';
import { readRun } from '../record/store.js';

export interface SelectionOptions {
  tag?: string[];
  lastFailed?: boolean;
  concurrency?: number;
  json?: boolean;
}

export function positiveInteger(text: string): number {
  const number = Number(text.replaceAll('_', ''));
  if (!Number.isSafeInteger(number) || number < 1) throw new InvalidArgumentError('Give a whole number from 1 up.');
  return number;
}

/** The arguments that `fanout` and `replay` share. */
export function selectsTickets(command: Command): Command {
  return command
    .argument('[tickets...]', 'files, folders, ids or globs (default: .qa/tickets/)')
    .option('--tag <tag>', 'only tickets with this tag; repeatable', (tag, tags?: string[]) => [...(tags ?? []), tag])
    .option('--last-failed', 'only tickets that did not pass in the last run')
    .option('--concurrency <n>', "tickets at a time (default: the config's, or 3)", positiveInteger)
    .option('--json', 'print run.json on stdout');
}

export async function selectPlan(targets: string[], { tag, lastFailed }: SelectionOptions): Promise<Plan> {
  const plan = await (lastFailed ? planOfLastFailed(targets, tag) : loadPlan('.', { targets, tags: tag }));
  for (const note of plan.notes) console.error(note);
  return plan;
}

async function planOfLastFailed(targets: string[], tags?: string[]): Promise<Plan> {
  const last = readRun(findRoot('.'));
  const passed = new Set(last.tickets.filter(({ verdict }) => verdict === 'pass').map(({ id }) => id));
  const open = last.planned.filter(({ id }) => !passed.has(id));
  const isNarrowed = targets.length > 0 || tags;
  const whole = await (isNarrowed ? loadPlan('.', { targets, tags }) : planOf(open.length > 0 ? open : last.planned));
  const wanted = new Set(open.map(({ id }) => id));
  return { ...whole, tickets: whole.tickets.filter(({ id }) => wanted.has(id)) };
}

/** The tickets that an earlier run planned, as they read today. */
export async function planOf(planned: Run['planned']): Promise<Plan> {
  const plan = await loadPlan(findRoot('.'), { targets: [...new Set(planned.map(({ file }) => file))] });
  const byId = new Map(plan.tickets.map((ticket) => [ticket.id, ticket]));
  const tickets = planned.map(({ id, file }) => {
    const ticket = byId.get(id);
    if (ticket) return ticket;
    throw new UsageError(`${file} no longer holds the ticket ${id}.`, 'Put it back, or start a new run.');
  });
  return { ...plan, tickets };
}

/** A run is carried on only against the app that it began with. */
export function assertSameApp({ runId, baseUrl }: Run, { config }: Project): void {
  if (baseUrl !== config.baseUrl)
    throw new UsageError(`Run ${runId} tested ${baseUrl}, not ${config.baseUrl}.`, 'Start a new run.');
}

export function runToResume(command: 'fanout' | 'mcp', named: string | true, targets: string[]): Run {
  if (targets.length > 0) throw new UsageError('--resume takes its tickets from the run.', 'Leave out the tickets.');
  const run = readRun(findRoot('.'), named === true ? undefined : named);
  if (run.command === command) return run;
  throw new UsageError(
    `Run ${run.runId} was made by \`qa ${run.command}\`.`,
    `Name a run of \`qa ${command}\` after --resume.`,
  );
}
