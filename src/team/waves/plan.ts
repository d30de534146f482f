import { problemsError } from '../../project/input/problem.js';
import { overlap, type Scope } from './scope.js';
import type { Task, TaskFile } from './task-file.js';

const WAVE_SIZE = 6;
const MOST_WAVES = 3;

interface Reason {
  text: string;
  /** The other job's path, if it is an overlap that makes this one wait. */
  shared?: string;
}

/** Tasks with the same files. They are turns of one thread, in this order. */
export interface PlannedJob {
  tasks: Task[];
  scopes: Scope[];
  /** None: nothing keeps it from the first wave. */
  reasons: Reason[];
}

export interface WavePlan {
  waves: PlannedJob[][];
  /** Given when there are too many waves. */
  advice: string | null;
}

interface Node extends PlannedJob {
  waitsFor: Map<Node, Reason>;
  awaitedBy: Set<Node>;
}

/** The items in the order given, but each after those that it needs. */
function sorted<Item>(
  items: Item[],
  needs: (item: Item) => Iterable<Item>,
  onCycle?: (cycle: Item[]) => never,
): Item[] {
  const done = new Set<Item>();
  const visit = (item: Item, trail: Item[]): void => {
    if (done.has(item)) return;
    if (trail.includes(item)) onCycle?.([...trail.slice(trail.indexOf(item)), item]);
    for (const other of needs(item)) visit(other, [...trail, item]);
    done.add(item);
  };
  for (const item of items) visit(item, []);
  return [...done];
}

/** The job, and every job that waits for it however indirectly. */
function downstreamOf(job: Node): Set<Node> {
  const found = new Set([job]);
  for (const one of found) for (const other of one.awaitedBy) found.add(other);
  return found;
}

function wait(job: Node, other: Node, reason: Reason): void {
  if (job === other || job.waitsFor.has(other)) return;
  job.waitsFor.set(other, reason);
  other.awaitedBy.add(job);
}

function merge({ tasks, file }: TaskFile): Node[] {
  const byName = new Map(tasks.map((task) => [task.name, task]));
  const refuse = (cycle: Task[]): never => {
    const cause = `Tasks wait for each other: ${cycle.map(({ name }) => `"${name}"`).join(' after ')}.`;
    throw problemsError([{ file, cause, remedy: 'Remove one of those "after" entries.' }]);
  };
  const jobOf = new Map<string, Node>();
  const byFiles = new Map<string, Node[]>();
  for (const task of sorted(tasks, ({ after }) => after.map((name) => byName.get(name)!), refuse)) {
    const key = JSON.stringify(task.scopes.map(({ path }) => path).sort());
    const twins = byFiles.get(key) ?? [];
    const needed = task.after.map((name) => jobOf.get(name)!);
    let job = twins.find((twin) => !needed.some((other) => other !== twin && downstreamOf(twin).has(other)));
    if (!job) {
      const twin = twins[0]?.tasks[0]!.name;
      const reasons = twin ? [{ text: `not merged with "${twin}", as another task must come between them` }] : [];
      job = { tasks: [], scopes: task.scopes, reasons, waitsFor: new Map(), awaitedBy: new Set() };
      byFiles.set(key, [...twins, job]);
    }
    if (job.tasks.push(task) === 2) job.reasons.unshift({ text: 'one job, as they name the same files' });
    jobOf.set(task.name, job);
    for (const name of task.after) wait(job, jobOf.get(name)!, { text: `declared to come after "${name}"` });
  }
  return [...new Set(tasks.map(({ name }) => jobOf.get(name)!))];
}

/** Of two jobs that share a file the later waits, unless `after` has them the other way round. */
function separate(jobs: Node[]): void {
  for (const [index, job] of jobs.entries()) {
    const downstream = downstreamOf(job);
    for (const other of jobs.slice(0, index).filter((other) => !downstream.has(other))) {
      const mine = job.scopes.find((scope) => other.scopes.some((theirs) => overlap(scope, theirs)));
      const theirs = mine && other.scopes.find((scope) => overlap(mine, scope));
      if (!theirs) continue;
      const how = mine.path === theirs.path ? `shares ${mine.shown} with` : `${mine.shown} overlaps ${theirs.shown} of`;
      wait(job, other, { text: `${how} "${other.tasks[0]!.name}"`, shared: theirs.shown });
    }
  }
}

function adviceOn(jobs: PlannedJob[], waves: number): string {
  const counts = new Map<string, number>();
  for (const { shared } of jobs.flatMap(({ reasons }) => reasons))
    if (shared) counts.set(shared, (counts.get(shared) ?? 0) + 1);
  const mostWaitedFor = [...counts].sort((a, b) => b[1] - a[1])[0]?.[0];
  const how = mostWaitedFor
    ? `give all changes to ${mostWaitedFor} to one task, or name narrower files`
    : 'make fewer and larger tasks, or drop an "after" that is not needed';
  return `${waves} waves run one after another, which gains little. Split the work differently: ${how}.`;
}

/** Puts tasks into waves in which no two jobs share a file. */
export function planWaves(taskFile: TaskFile): WavePlan {
  const jobs = merge(taskFile);
  separate(jobs);
  const waves: PlannedJob[][] = [];
  const waveOf = new Map<Node, number>();
  for (const job of sorted(jobs, ({ waitsFor }) => waitsFor.keys())) {
    const earliest = Math.max(-1, ...[...job.waitsFor.keys()].map((other) => waveOf.get(other)!)) + 1;
    let wave = earliest;
    while (waves[wave]?.length === WAVE_SIZE) wave++;
    for (const [other, reason] of job.waitsFor)
      if (!reason.shared || waveOf.get(other) === earliest - 1) job.reasons.push(reason);
    if (wave > earliest) job.reasons.push({ text: `the wave before is full, with ${WAVE_SIZE} jobs` });
    waveOf.set(job, wave);
    (waves[wave] ??= []).push({ tasks: job.tasks, scopes: job.scopes, reasons: job.reasons });
  }
  return { waves, advice: waves.length > MOST_WAVES ? adviceOn(jobs, waves.length) : null };
}
