import { QaError } from '../../errors.js';
import { standingDecision } from '../../record/decisions.js';
import type { TicketResult } from '../../record/schema.js';
import type { Past } from '../../verdict/evidence.js';
import { listRunIds, readRunFile, runFile } from '../../record/store.js';

const RUNS_SEARCHED = 30;

/** The latest result of each of these tickets, in the recent runs other than `except`. */
export function readHistory(root: string, ids: string[], except?: string): Map<string, Past> {
  const wanted = new Set(ids);
  const history = new Map<string, Past>();
  for (const runId of listRunIds(root).slice(0, RUNS_SEARCHED)) {
    if (wanted.size === 0) break;
    if (runId === except) continue;
    for (const { id, verdict, fingerprint, criteria } of ticketsOf(root, runId)) {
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

function ticketsOf(root: string, runId: string): TicketResult[] {
  try {
    return readRunFile(runFile(root, runId)).tickets;
  } catch (error) {
    // A damaged old run is no reason to refuse a new one.
    if (error instanceof QaError) return [];
    throw error;
  }
}
