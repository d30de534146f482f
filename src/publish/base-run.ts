import type { Run } from '../record/schema.js';
import { listRunIds, readSoundRun } from '../record/store.js';

/** The other whole runs in the project that know their branch, newest first. */
export function* branchRuns(root: string, { runId }: Run): Generator<Run> {
  for (const id of listRunIds(root).filter((other) => other !== runId)) {
    const run = readSoundRun(root, id);
    const isOfBranch = run?.revision?.branch && !run.revision.baseBranch;
    if (isOfBranch && run.state === 'finished' && run.command !== 'probe' && !run.shard) yield run;
  }
}

export function latestRunOn(root: string, run: Run, branch: string): Run | undefined {
  for (const other of branchRuns(root, run)) if (other.revision?.branch === branch) return other;
  return undefined;
}
