import { standingDecision } from '../../record/decisions.js';
import type { Past } from '../../record/schema.js';
import { listRunIds, readSoundRun } from '../../record/store.js';

const RUNS_SEARCHED = 30;

/** The latest result of each of these tickets, in the recent runs other than `except`. */
export function readHistory(root: string, ids: string[], except?: string): Map<string, Past> {
  const wanted = new Set(ids);
  const history = new Map<string, Past>();
  for (const runId of listRunIds(root).slice(0, RUNS_SEARCHED)) {
    if (wanted.size === 0) break;
    if (runId === except) continue;
    for (const { id, verdict, fingerprint, criteria } of readSoundRun(root, runId)?.tickets ?? []) {
      if (!wanted.delete(id)) continue;
      const kept = criteria.map((it) => ({
        text: it.text,
        verdict: it.verdict,
        proof: it.proof,
        decision: standingDecision(it),
      }));
      history.set(id, { runId, verdict, fingerprint, criteria: kept });
    }
  }
  return history;
}
