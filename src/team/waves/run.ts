import path from 'node:path';
import { digest } from '../../digest.js';
import { keepIgnored, rootsOf, takeBaseline } from '../checkout.js';
import { type Crew, findJob } from '../crew.js';
import { alone, TEAM_VERSION, TeamStore } from '../store.js';
import { type WaveRun, type RunState, runStateSchema, type TaskState } from './state.js';
import { audit, forgetUndone } from './audit.js';
import { type PlannedJob, planWaves } from './plan.js';
import { resultOf, type RunResult, writeReports } from './result.js';
import type { Task, TaskFile } from './task-file.js';
import { verify } from './verify.js';
import { holdBack, recover, work } from './work.js';

/** Runs the tasks wave by wave in the checkout. Unless `fresh`, it leaves out those that an earlier run has done. */
export async function runWaves(crew: Crew, taskFile: TaskFile, { fresh = false } = {}): Promise<RunResult> {
  const { cwd } = crew.settings;
  const plan = planWaves(taskFile);
  if (plan.advice) crew.say(plan.advice);
  const roots = await rootsOf([cwd, ...taskFile.tasks.flatMap((task) => task.addDirs)]);
  return alone(roots, async () => {
    const store = new TeamStore('run', cwd, taskFile.file, runStateSchema);
    const earlier = store.read({ fresh });
    // Whatever a killed run left working must end before anything new begins.
    for (const { state, jobId } of Object.values(earlier?.tasks ?? {})) if (state === 'running') await findJob(jobId);
    const state = earlier && !fresh ? earlier : await newState(store.newFolder(), roots);
    const run: WaveRun = { crew, taskFile, plan, roots, state, save: () => store.write(state) };
    await takeUp(run);
    try {
      await runAll(run);
    } finally {
      run.save();
      writeReports(run);
    }
    return resultOf(run);
  });
}

async function newState(dir: string, roots: string[]): Promise<RunState> {
  const lists = { standing: [], changed: [], undeclared: [], uncommitted: [], verifications: [] };
  return { version: TEAM_VERSION, dir, tasks: {}, baselines: 0, start: await takeBaseline(roots), ...lists };
}

/** Brings the state of an earlier run in line with the task file as it reads now. */
async function takeUp(run: WaveRun): Promise<void> {
  const { state, taskFile, crew } = run;
  const known = new Map(Object.entries(state.tasks));
  const stateOf = ({ name, prompt, scopes }: Task): TaskState => {
    const fingerprint = digest([prompt, scopes.map((scope) => scope.path).sort()], 12);
    const earlier = known.get(name);
    if (earlier?.fingerprint === fingerprint) return earlier;
    return { fingerprint, state: 'waiting', changes: [], witnessed: [], strayed: [] };
  };
  state.tasks = Object.fromEntries(taskFile.tasks.map((task) => [task.name, stateOf(task)]));
  for (const task of taskFile.tasks) if (state.tasks[task.name]!.state === 'running') await recover(run, task);
  if (state.open) await audit(run);
  await forgetUndone(run);

  const done = Object.values(state.tasks).filter((task) => task.state === 'done').length;
  if (done > 0)
    crew.say(`An earlier run did ${done} of ${taskFile.tasks.length} tasks. Add --fresh to do those again too.`);
}

async function runAll(run: WaveRun): Promise<void> {
  const { crew, state, plan } = run;
  for (const [index, jobs] of plan.waves.entries()) {
    await runWave(run, index + 1, jobs);
    if (crew.signal.aborted) return;
    const due = index + 1 >= Math.min(state.unverified ?? Infinity, plan.waves.length);
    if (due && !(await verify(run))) return;
  }
}

async function runWave(run: WaveRun, wave: number, planned: PlannedJob[]): Promise<void> {
  const { crew, state, plan, roots } = run;
  const open = planned.map(({ tasks }) => tasks.filter(({ name }) => state.tasks[name]!.state !== 'done'));
  if (open.flat().length === 0 || crew.signal.aborted) return;
  crew.say(`Wave ${wave} of ${plan.waves.length}`);
  const jobs = open
    .map((tasks) => tasks.filter((task) => !holdBack(run, task, tasks)))
    .filter((tasks) => tasks.length > 0);
  if (jobs.length === 0) return;

  const baseline = await takeBaseline(roots, path.join(state.dir, 'uncommitted', String(++state.baselines)));
  await keepIgnored(baseline, path.join(state.dir, 'ignored', String(state.baselines)));
  state.open = { wave, baseline, tasks: jobs.flat().map(({ name }) => name) };
  state.unverified = Math.max(wave, state.unverified ?? 0);
  run.save();
  const othersThan = (own: Task[]): Task[] => jobs.filter((tasks) => tasks !== own).flat();
  const outcomes = await Promise.allSettled(jobs.map((tasks) => work(run, tasks, othersThan(tasks))));
  await audit(run);
  run.save();
  writeReports(run);
  for (const outcome of outcomes) if (outcome.status === 'rejected') throw outcome.reason;
}
