import { statSync } from 'node:fs';
import { messageOf } from '../../errors.js';
import { isRunLocked } from '../../record/lock.js';
import { listRunIds, readRunFile, runFile } from '../../record/store.js';
import { countedEntries, countOpen, headline, tally } from '../../report/triage.js';
import type { LiveState, RunList, RunSummary } from '../../report/page/protocol.js';

/** Changes whenever the run's record is written, or its writer comes or goes. */
export function runStamp(root: string, runId: string): string {
  const stats = statSync(runFile(root, runId), { throwIfNoEntry: false });
  return `"${stats?.ino}-${stats?.mtimeMs}-${stats?.size}-${isRunLocked(root, runId)}"`;
}

export function liveState(root: string, runId: string, state: LiveState): LiveState {
  return state === 'running' && !isRunLocked(root, runId) ? 'interrupted' : state;
}

/** Lists the runs. The page asks every second, so a record is read again only once it has changed. */
export function runLister(root: string): () => Omit<RunList, 'reviewer'> {
  const known = new Map<string, { stamp: string; summary: RunSummary }>();
  return () => {
    const list: Omit<RunList, 'reviewer'> = { runs: [], unreadable: [] };
    for (const runId of listRunIds(root)) {
      try {
        const stamp = runStamp(root, runId);
        const cached = known.get(runId);
        const summary = cached?.stamp === stamp ? cached.summary : summarise(root, runId);
        known.set(runId, { stamp, summary });
        list.runs.push(summary);
      } catch (error) {
        list.unreadable.push({ runId, error: messageOf(error) });
      }
    }
    return list;
  };
}

function summarise(root: string, runId: string): RunSummary {
  const run = readRunFile(runFile(root, runId));
  const state = liveState(root, runId, run.state);
  return {
    runId,
    command: run.command,
    state,
    startedAt: run.startedAt,
    baseUrl: run.baseUrl,
    headline: headline(state === 'interrupted' ? { ...run, state: 'stopped' } : run),
    counts: tally(countedEntries(run)),
    open: countOpen(run),
  };
}
