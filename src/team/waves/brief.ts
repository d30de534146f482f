import path from 'node:path';
import { renderTemplate } from '../../project/templates.js';
import type { WaveRun } from './state.js';
import { covers } from './scope.js';
import type { Task } from './task-file.js';

const SUMMARY_LETTERS = 1500;
const LISTED_FILES = 50;

/** A task's prompt. It tells of earlier work only where that is in the task's files, or is what it comes after. */
export function briefOf({ crew, state, taskFile }: WaveRun, task: Task, neighbours: Task[]): string {
  const shown = (file: string): string => path.relative(crew.settings.cwd, file) || '.';
  const earlier = taskFile.tasks.flatMap(({ name }) => {
    const other = state.tasks[name]!;
    const needed = task.after.includes(name);
    const changes = other.changes.filter((change) => needed || covers(task.scopes, change.path));
    if (name === task.name || (!needed && changes.length === 0)) return [];
    return {
      name,
      unfinished: other.state !== 'done',
      summary: other.report?.summary.slice(0, SUMMARY_LETTERS),
      changes: changes.slice(0, LISTED_FILES).map((change) => ({ ...change, path: shown(change.path) })),
      more: Math.max(0, changes.length - LISTED_FILES),
    };
  });
  const own = (files: string[]): string[] =>
    files
      .filter((file) => covers(task.scopes, file))
      .slice(0, LISTED_FILES)
      .map(shown);
  return renderTemplate(crew.templates, 'team-task', {
    name: task.name,
    prompt: task.prompt,
    files: task.scopes.map((scope) => scope.shown),
    neighbours: neighbours.map(({ name }) => name),
    earlier,
    undeclared: own(state.undeclared.map((change) => change.path)),
    uncommitted: own(Object.keys(state.open!.baseline.dirty).filter((file) => !state.changed.includes(file))),
    again: state.tasks[task.name]!.jobId !== undefined,
  });
}
