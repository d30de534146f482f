import path from 'node:path';
import { changesSince, lostIgnored } from '../checkout.js';
import type { WaveRun, RunState } from './state.js';
import { covers } from './scope.js';

/** Ends the open wave: compares what really changed with what its tasks declared, and looks after the user's work. */
export async function audit({ state, taskFile, crew }: WaveRun): Promise<void> {
  const { wave, baseline, tasks: names } = state.open!;
  const tasks = taskFile.tasks.filter(({ name }) => names.includes(name));
  const those = (list: 'strayed' | 'witnessed', file: string): string[] =>
    tasks.map(({ name }) => name).filter((name) => state.tasks[name]![list].includes(file));
  const changedBefore = new Set(state.changed);

  for (const { path: file, wiped } of await changesSince(baseline)) {
    const owner = tasks.find((task) => covers(task.scopes, file));
    const authors = those('strayed', file);
    if (!owner || authors.length > 0)
      state.undeclared.push({ path: file, wave, by: authors.length > 0 ? authors : those('witnessed', file) });
    // Two jobs wrote one file at the same time, which is what waves are there to prevent.
    for (const name of owner ? authors : []) {
      const reason = `it changed ${path.relative(crew.settings.cwd, file)}, which belongs to "${owner!.name}"`;
      Object.assign(state.tasks[name]!, { state: 'failed', reason });
      crew.say(`  ${name}: failed, as ${reason}`);
    }

    // Nothing is put back: it may have been the user who moved, stashed or edited the file while the wave ran.
    const copy = baseline.dirty[file]?.copy;
    if (!changedBefore.has(file)) state.changed.push(file);
    if (copy && ((wiped && !owner) || !changedBefore.has(file))) state.uncommitted.push({ path: file, copy, wiped });
  }
  state.uncommitted.push(...(await lostIgnored(baseline)));
  state.open = undefined;
  state.standing = await standing(state);
}

async function standing({ start }: RunState): Promise<string[]> {
  return (await changesSince(start)).filter(({ wiped }) => !wiped).map((change) => change.path);
}

/** A task whose work has all been thrown away since, as by `git checkout .`, is no longer done. */
export async function forgetUndone({ state, crew }: WaveRun): Promise<void> {
  const [then, now] = [new Set(state.standing), new Set(await standing(state))];
  for (const [name, task] of Object.entries(state.tasks)) {
    const left = task.changes.filter((change) => then.has(change.path));
    if (task.state !== 'done' || left.length === 0 || left.some((change) => now.has(change.path))) continue;
    Object.assign(task, { state: 'waiting', jobId: undefined, report: undefined, changes: [] });
    crew.say(`The changes of "${name}" are gone from the checkout, so it runs again.`);
  }
}
