import { rmSync } from 'node:fs';
import path from 'node:path';
import { UsageError } from '../../errors.js';
import { parseJson } from '../../or-undefined.js';
import { adoptResult } from '../../record/adopt.js';
import { withRunLock } from '../../record/lock.js';
import { RUN_VERSION, type Run, type TicketResult } from '../../record/schema.js';
import { linkLatest, newRunId, runDir, writeRun } from '../../record/store.js';
import { totalUsage } from '../../record/totals.js';
import { writeRunOutputs, writeTicketReport } from '../../report/outputs.js';
import { oneLine } from '../../report/words.js';
import { adoptRecording } from './carried-recording.js';
import { keptRecording } from './split.js';
import { readFrom, type ShardRun } from './find-shards.js';
import { assertFit, gapsOf, selectionOf } from './check-shards.js';

/** Makes a new run in the project from the parts, which it only reads. One with a gap is `stopped`, and says why. */
export async function mergeParts(root: string, parts: [ShardRun, ...ShardRun[]]): Promise<Run> {
  assertFit(parts);
  const runId = newRunId();
  return withRunLock(root, runId, async () => {
    const run = await assemble(root, runId, parts);
    for (const name of linkLatest(root, run)) run.warnings.push(`${name} is not a link, so it does not lead here.`);
    for (const result of [...run.probes, ...run.tickets]) writeTicketReport(root, run, result);
    writeRunOutputs(root, run);
    writeRun(root, run);
    return run;
  }).catch((error: unknown) => {
    rmSync(runDir(root, runId), { recursive: true, force: true });
    throw error;
  });
}

async function assemble(root: string, runId: string, parts: [ShardRun, ...ShardRun[]]): Promise<Run> {
  const dir = path.relative(root, runDir(root, runId));
  const runs = parts.map(({ run }) => run);
  const adopt = (part: ShardRun, result: TicketResult, id?: string): TicketResult => {
    try {
      return adoptResult(root, { dir }, result, { dir: part.run.dir, read: (file) => readFrom(part, file) }, id);
    } catch (error) {
      if (!(error instanceof UsageError)) throw error;
      const message = `${path.join(part.folder, 'run.json')} is damaged: ${error.message}`;
      throw new UsageError(oneLine(message), 'Download it again, or run that shard again.');
    }
  };
  const probes = parts.flatMap((part) =>
    part.run.probes.map((probe) => adopt(part, probe, part.run.shard && `${probe.id}@shard-${part.run.shard.index}`)),
  );
  const adopted = parts.flatMap((part) => part.run.tickets.map((result) => ({ part, result: adopt(part, result) })));

  // Last, as this alone writes outside the new run's folder.
  const results = new Map<string, TicketResult>();
  for (const { part, result } of adopted) {
    const recording = (): unknown => parseJson(readFrom(part, keptRecording(result.id))?.toString());
    results.set(result.id, part.run.shard ? await adoptRecording(root, result, recording()) : result);
  }

  const planned = selectionOf(parts[0].run);
  const tickets = planned.flatMap(({ id }) => results.get(id) ?? []);
  const gaps = gapsOf(parts);
  const each = (values: string[]): string[] => [...new Set(values)].sort();
  return {
    version: RUN_VERSION,
    runId,
    dir,
    command: 'merge',
    state: gaps.length > 0 ? 'stopped' : 'finished',
    stopReason: gaps.join(' ') || undefined,
    startedAt: each(runs.map(({ startedAt }) => startedAt))[0]!,
    finishedAt: each(runs.map(({ startedAt, finishedAt }) => finishedAt ?? startedAt)).at(-1),
    baseUrl: parts[0].run.baseUrl,
    revision: parts[0].run.revision,
    model: each(runs.map(({ model }) => model)).join(', '),
    effort: each(runs.map(({ effort }) => effort)).join(', '),
    planned,
    probes,
    tickets,
    warnings: each(runs.flatMap(({ warnings }) => warnings)),
    usage: totalUsage([...probes, ...tickets]),
  };
}
