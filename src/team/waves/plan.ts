import { problemsError } from '../../project/input/problem.js';
import { overlap, type Scope } from './scope.js';
import type { Task, TaskFile } from './task-file.js';

export const WAVE_SIZE = 6;
const MOST_WAVES = 3;

export type Reason =
  | { kind: 'merged' }
  /** It names the same files as `task`, but a third task must come between them. */
  | { kind: 'unmerged'; task: string }
  | { kind: 'after'; task: string }
  | { kind: 'overlap'; task: string; mine: string; theirs: string }
  | { kind: 'full' };

/** Tasks with the same files. They are turns of one thread, in this order. */
export interface PlannedJob {
  tasks: Task[];
  scopes: Scope[];
  /** None: nothing keeps it from the first wave. */
  reasons: Reason[];
}

export interface WavePlan {
  waves: PlannedJob[][];
  /** Set when there are too many waves: the path that most jobs wait for, if any do. */
  crowded?: { path?: string };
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
      const reasons: Reason[] = twins[0] ? [{ kind: 'unmerged', task: twins[0].tasks[0]!.name }] : [];
      job = { tasks: [], scopes: task.scopes, reasons, waitsFor: new Map(), awaitedBy: new Set() };
      byFiles.set(key, [...twins, job]);
    }
    if (job.tasks.push(task) === 2) job.reasons.unshift({ kind: 'merged' });
    jobOf.set(task.name, job);
    for (const name of task.after) wait(job, jobOf.get(name)!, { kind: 'after', task: name });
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
      if (theirs)
        wait(job, other, { kind: 'overlap', task: other.tasks[0]!.name, mine: mine.path, theirs: theirs.path });
    }
  }
}

function mostWaitedFor(jobs: PlannedJob[]): string | undefined {
  const counts = new Map<string, number>();
  for (const reason of jobs.flatMap(({ reasons }) => reasons))
    if (reason.kind === 'overlap') counts.set(reason.theirs, (counts.get(reason.theirs) ?? 0) + 1);
  return [...counts].sort((a, b) => b[1] - a[1])[0]?.[0];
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
      if (reason.kind === 'after' || waveOf.get(other) === earliest - 1) job.reasons.push(reason);
    if (wave > earliest) job.reasons.push({ kind: 'full' });
    waveOf.set(job, wave);
    (waves[wave] ??= []).push({ tasks: job.tasks, scopes: job.scopes, reasons: job.reasons });
  }
  return { waves, crowded: waves.length > MOST_WAVES ? { path: mostWaitedFor(jobs) } : undefined };
}
