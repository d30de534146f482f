import path from 'node:path';
import { writeReport } from '../report-file.js';
import type { WaveRun, RunState, TaskState } from './state.js';

export interface TaskResult extends Pick<TaskState, 'state' | 'changes'> {
  name: string;
  wave: number;
  reason: string | null;
  jobId: string | null;
  report: NonNullable<TaskState['report']> | null;
  /** The task's `<name>.md`. */
  reportFile: string;
  undeclared: string[];
}

/** What `qa team run --json` prints. The paths of changed files count from `cwd`. */
export interface RunResult extends Pick<RunState, 'version' | 'dir' | 'undeclared' | 'uncommitted' | 'verifications'> {
  state: 'done' | 'failed' | 'stopped';
  cwd: string;
  tasks: TaskResult[];
}

export function resultOf({ crew, plan, state }: WaveRun): RunResult {
  const { cwd } = crew.settings;
  const relative = <Item extends { path: string }>(items: Item[]): Item[] =>
    items.map((item) => ({ ...item, path: path.relative(cwd, item.path) }));
  const undeclared = relative(state.undeclared);
  const tasks = plan.waves.flatMap((jobs, index) =>
    jobs
      .flatMap((job) => job.tasks)
      .map(({ name }): TaskResult => {
        const task = state.tasks[name]!;
        return {
          name,
          wave: index + 1,
          state: task.state,
          reason: task.reason ?? null,
          jobId: task.jobId ?? null,
          report: task.report ?? null,
          reportFile: path.join(state.dir, `${name}.md`),
          changes: relative(task.changes),
          undeclared: undeclared.filter(({ by }) => by.length === 1 && by[0] === name).map((change) => change.path),
        };
      }),
  );
  const done = state.unverified === undefined && tasks.every((task) => task.state === 'done');
  return {
    version: state.version,
    state: done ? 'done' : crew.signal.aborted ? 'stopped' : 'failed',
    cwd,
    dir: state.dir,
    tasks,
    undeclared,
    uncommitted: relative(state.uncommitted),
    verifications: state.verifications,
  };
}

export function writeReports(run: WaveRun): void {
  for (const task of resultOf(run).tasks) {
    const { prompt } = run.taskFile.tasks.find(({ name }) => name === task.name)!;
    writeReport(task.reportFile, run.crew.templates, 'team-report.md', { ...task, prompt });
  }
}
