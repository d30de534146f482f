import { cached } from '../../../cached.js';
import { UsageError } from '../../../errors.js';
import { listJobs } from '../../../jobs/store/inspect.js';
import { isActive, type Job, type State } from '../../../jobs/job.js';
import { findParent } from '../../../jobs/parent.js';
import { summaryOf } from '../../../jobs/view.js';
import { type Format, inert, paint, print, printJson, since, STATE_STYLES } from './output.js';

interface ListOptions extends Format {
  parent?: string;
  mine?: boolean;
  state?: State[];
  group?: boolean;
  all?: boolean;
}

const NEWEST = 30;
const COLUMNS = { ID: 10, STATE: 11, AGE: 5, TURNS: 7, CHANGES: 15 };
const WIDTHS = Object.values(COLUMNS);

function row(job: Job): string {
  const { shortId, state, createdAt, turns, metrics, intent } = summaryOf(job);
  const changes = metrics.diffChangedFiles
    ? `+${metrics.diffAdded} -${metrics.diffDeleted} in ${metrics.diffChangedFiles}`
    : '';
  const cells = [shortId, state, since(createdAt), String(turns), changes].map((cell, n) =>
    `${cell} `.padEnd(WIDTHS[n]!),
  );
  const room = Math.max(20, (process.stdout.columns || Infinity) - cells.join('').length);
  const verdict = job.rawLastMessage === undefined ? (job.report?.status ?? 'success') : 'no report';
  const task = inert(verdict === 'success' ? intent : `[${verdict}] ${intent}`);
  const fitted = task.length > room ? `${task.slice(0, room - 1)}…` : task;
  return cells.with(1, paint(STATE_STYLES[state], cells[1]!)).join('') + fitted;
}

function byParent(jobs: Job[]): [string | null, Job[]][] {
  const groups = new Map<string | null, Job[]>();
  for (const job of jobs) cached(groups, job.parentSessionID ?? null, () => []).push(job);
  return [...groups];
}

function table(jobs: Job[], { group, all }: ListOptions): string {
  if (jobs.length === 0) return 'No jobs. `qa agent run <prompt>` starts one.';
  const shown = jobs.filter((job, n) => all || n < NEWEST || isActive(job));
  const header = Object.entries(COLUMNS).map(([name, width]) => name.padEnd(width));
  const rows = group
    ? byParent(shown).flatMap(([parent, own]) => ['', paint('bold', inert(parent ?? 'No parent')), ...own.map(row)])
    : shown.map(row);
  const hidden = jobs.length - shown.length;
  const footer = hidden ? [paint('dim', `… and ${hidden} older (--all shows them)`)] : [];
  return [paint('dim', `${header.join('')}TASK`), ...rows, ...footer].join('\n');
}

export async function list(options: ListOptions): Promise<void> {
  const parent = options.parent ?? (options.mine ? findParent() : undefined);
  if (options.mine && !parent) throw new UsageError('No known agent started this command.', 'Use --parent <session>.');
  const everything = await listJobs((problem) => process.stderr.write(`qa: ${problem.message} ${problem.remedy}\n`));
  const jobs = everything.filter(
    (job) => (!parent || job.parentSessionID === parent) && (!options.state || options.state.includes(job.state)),
  );
  if (options.json && options.group)
    printJson(byParent(jobs).map(([parentSessionID, own]) => ({ parentSessionID, jobs: own.map(summaryOf) })));
  else print(options, options.json && jobs.map(summaryOf), () => table(jobs, options));
}
