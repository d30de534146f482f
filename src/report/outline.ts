// A run cut down to its verdicts, which is all that comparing runs and a criterion's history need.
import { statSync } from 'node:fs';
import type { Run, Verdict } from '../record/schema.js';
import { listRunIds, readSoundRun, runFile } from '../record/store.js';
import type { RunOutline } from './compare.js';
import { gist } from './evidence.js';
import type { History } from './page/protocol.js';
import { shorten } from './words.js';

const RUNS_SEARCHED = 30;
const RUNS_SHOWN = 10;

/** `qa ui` asks again and again, so a record is read only once it has changed. */
const known = new Map<string, { stamp: string; outline: RunOutline | undefined }>();

export function outlineOf({ runId, startedAt, baseUrl, tickets }: Run): RunOutline {
  return {
    runId,
    startedAt,
    baseUrl,
    tickets: tickets.map(({ id, title, verdict, criteria, attempts }) => ({
      id,
      title,
      verdict,
      jobIds: attempts.flatMap(({ jobId }) => jobId ?? []),
      criteria: criteria.map((criterion) => ({
        text: criterion.text,
        verdict: criterion.verdict,
        decided: criterion.decisions.length > 0,
        why: criterion.verdict === 'pass' ? '' : shorten(gist(criterion), 300),
      })),
    })),
  };
}

/** Nothing for a run that is gone or damaged. */
export function readOutline(root: string, runId: string): RunOutline | undefined {
  const file = runFile(root, runId);
  const stats = statSync(file, { throwIfNoEntry: false });
  const stamp = `${stats?.ino}-${stats?.mtimeMs}-${stats?.size}`;
  if (known.get(file)?.stamp !== stamp) {
    const run = readSoundRun(root, runId);
    known.set(file, { stamp, outline: run && outlineOf(run) });
  }
  return known.get(file)?.outline;
}

/** Each criterion's verdicts in the earlier runs that the project still has. Criteria are matched by their words. */
export function historyOf(root: string, run: Run): History {
  const history: History = { runs: [], tickets: run.tickets.map(({ id, criteria }) => [id, criteria.map(() => [])]) };
  const wanted = new Map(
    run.tickets.map((ticket, at) => [ticket.id, { ticket, lists: history.tickets[at]![1], seen: 0 }]),
  );
  const earlier = listRunIds(root).filter((runId) => runId < run.runId);
  for (const runId of earlier.slice(0, RUNS_SEARCHED)) {
    const outline = wanted.size > 0 && readOutline(root, runId);
    if (!outline) continue;
    const place = history.runs.push({ runId, startedAt: outline.startedAt }) - 1;
    for (const { id, criteria } of outline.tickets) {
      const now = wanted.get(id);
      if (!now) continue;
      for (const [index, { text }] of now.ticket.criteria.entries()) {
        const at = criteria[index]?.text === text ? index : criteria.findIndex((one) => one.text === text);
        const then: { verdict: Verdict; decided: boolean } | undefined = criteria[at];
        if (then) now.lists[index]!.push([place, at + 1, then.verdict, then.decided]);
      }
      if (++now.seen === RUNS_SHOWN) wanted.delete(id);
    }
  }
  return { ...history, tickets: history.tickets.filter(([, lists]) => lists.some(({ length }) => length > 0)) };
}
