import path from 'node:path';
import type { Job } from '../../jobs/job.js';
import type { TurnResult } from '../../jobs/turn/conclude.js';
import { runTurn } from '../../jobs/turn/turn.js';
import { failureOf, findJob, hire } from '../crew.js';
import { briefOf } from './brief.js';
import type { WaveRun, TaskState } from './state.js';
import { covers } from './scope.js';
import type { Task } from './task-file.js';

type Ended = Pick<TurnResult, 'ending' | 'reason' | 'fault' | 'report' | 'changes' | 'patchedFiles'>;

/** Marks a task as held if one that it comes after has not succeeded, and says whether it did. */
export function holdBack({ state, crew }: WaveRun, task: Task, except: Task[] = []): boolean {
  const missing = task.after.find(
    (name) => state.tasks[name]!.state !== 'done' && !except.some((other) => other.name === name),
  );
  if (missing === undefined) return false;
  const reason = `it comes after "${missing}", which did not succeed`;
  Object.assign(state.tasks[task.name]!, { state: 'held', reason });
  crew.say(`  ${task.name}: held back`);
  return true;
}

/** Runs tasks with the same files as turns of one job, so that each has its own deadline and result. */
export async function work(run: WaveRun, tasks: Task[], neighbours: Task[]): Promise<void> {
  const { crew, state } = run;
  const addDirs = [...new Set(tasks.flatMap((task) => task.addDirs))];
  let job = await interruptedJob(state.tasks[tasks[0]!.name]!, addDirs);
  for (const task of tasks) {
    if (crew.signal.aborted) return;
    if (holdBack(run, task)) continue;
    const prompt = briefOf(run, task, neighbours);
    const turn = job ? job.turns.length + 1 : 1;
    job ??= await hire(crew, { intent: tasks.map(({ name, prompt }) => `${name}: ${prompt}`).join('\n\n'), addDirs });
    const own = state.tasks[task.name]!;
    Object.assign(own, { state: 'running', jobId: job.shortId, turn, reason: undefined, report: undefined });
    run.save();
    crew.say(`  ${task.name}: started as job ${job.shortId}`);
    const result = await runTurn(job, prompt, {
      signal: crew.signal,
      withhold: crew.withhold,
      timeoutMs: task.timeoutMs,
    });
    settle(run, task, result);
    run.save();
    crew.say(`  ${task.name}: ${own.state} after ${Math.round(result.seconds)}s`);
  }
}

/** A task that was cut off goes on in its own thread. One that failed gets a new start. */
async function interruptedJob({ state, jobId }: TaskState, addDirs: string[]): Promise<Job | undefined> {
  const job = state === 'stopped' ? await findJob(jobId) : undefined;
  return job?.state !== 'takenOver' && addDirs.every((dir) => job?.settings.addDirs.includes(dir)) ? job : undefined;
}

function settle({ state, crew }: WaveRun, task: Task, ended: Ended): void {
  const own = state.tasks[task.name]!;
  own.reason = failureOf(ended);
  own.state = ended.ending === 'stopped' ? 'stopped' : own.reason ? 'failed' : 'done';
  own.report = ended.report;

  // Git shows what changed during the turn, the work of its neighbours included.
  const resolve = (file: string): string => path.resolve(crew.settings.cwd, file);
  const isForeign = (file: string): boolean => !covers(task.scopes, file);
  own.witnessed = ended.changes.map((change) => change.path).filter(isForeign);
  const written = new Set([...ended.patchedFiles, ...(ended.report?.filesChanged ?? [])].map(resolve));
  own.strayed = own.witnessed.filter((file) => written.has(file));
  for (const change of ended.changes.filter((change) => !isForeign(change.path))) {
    const known = own.changes.find((other) => other.path === change.path);
    if (known) Object.assign(known, { added: known.added + change.added, deleted: known.deleted + change.deleted });
    else own.changes.push({ ...change });
  }
}

/** Settles a task whose team was killed. If Codex had finished the turn, its result stands. */
export async function recover(run: WaveRun, task: Task): Promise<void> {
  const { jobId, turn: number } = run.state.tasks[task.name]!;
  const job = await findJob(jobId);
  const turn = job?.turns.length === number ? job?.turns.at(-1) : undefined;
  settle(run, task, {
    ending: turn?.ending === 'completed' ? 'completed' : 'stopped',
    reason: 'the team was killed',
    report: turn && job?.report,
    changes: job?.changes?.filter((change) => turn?.files?.includes(change.path)) ?? [],
    patchedFiles: [],
  });
}
