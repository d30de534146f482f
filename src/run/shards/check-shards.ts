import { UsageError } from '../../errors.js';
import type { Run } from '../../record/schema.js';
import { oneLine } from '../../report/words.js';
import type { ShardRun } from './find-shards.js';

const SAME_COMMAND = 'Run every shard with the same arguments, on the same commit.';

const nameOf = ({ folder, run: { shard } }: ShardRun): string =>
  shard ? `shard ${shard.index}/${shard.count} (${folder})` : folder;

/** Throws unless the parts are different shards of one split, or are one run. */
export function assertFit(parts: [ShardRun, ...ShardRun[]]): void {
  const [first] = parts;
  for (const [at, part] of parts.entries()) {
    const { shard, runId } = part.run;
    if (!shard && parts.length > 1) {
      throw new UsageError(`Run ${runId} in ${part.folder} is not a shard.`, 'Give only runs of `qa fanout --shard`.');
    }
    const difference = differenceOf(first.run, part.run);
    if (difference) {
      const message = `Not parts of one run: ${nameOf(first)} and ${nameOf(part)} ${difference}.`;
      throw new UsageError(oneLine(message), SAME_COMMAND);
    }
    const twin = parts.slice(0, at).find(({ run }) => run.shard?.index === shard?.index);
    if (twin) {
      throw new UsageError(
        `Shard ${shard?.index}/${shard?.count} is repeated: in ${twin.folder} and in ${part.folder}.`,
        'Give each shard once, by naming the folders of the runs that count.',
      );
    }
  }
  assertEachOnce(parts);
}

function differenceOf(a: Run, b: Run): string | undefined {
  if (a.shard?.count !== b.shard?.count) return 'come from splits into different numbers of shards';
  if (a.baseUrl !== b.baseUrl) return `tested different apps, ${a.baseUrl} and ${b.baseUrl}`;
  if (a.shard?.of === b.shard?.of) return undefined;
  const [ours, theirs] = [new Set(selectionOf(a).map(({ id }) => id)), new Set(selectionOf(b).map(({ id }) => id))];
  const odd = [...ours, ...theirs].filter((id) => ours.has(id) !== theirs.has(id));
  return odd.length > 0
    ? `split different tickets: only one has ${odd.slice(0, 5).join(', ')}${odd.length > 5 ? ' and more' : ''}`
    : 'split different versions of the tickets';
}

function assertEachOnce(parts: [ShardRun, ...ShardRun[]]): void {
  const open = new Set(selectionOf(parts[0].run).map(({ id }) => id));
  for (const part of parts) {
    const stray = part.run.tickets.find(({ id }) => !open.delete(id));
    if (!stray) continue;
    const message = `The result for ${stray.id} in ${nameOf(part)} is a second one, or was never planned.`;
    throw new UsageError(oneLine(message), SAME_COMMAND);
  }
}

/** All the tickets of the whole of which this run is a part. */
export function selectionOf(run: Run): Run['planned'] {
  return run.shard?.selection ?? run.planned;
}

/** Why the parts do not make a whole run, a sentence for each shard that is missing or did not finish. */
export function gapsOf(parts: [ShardRun, ...ShardRun[]]): string[] {
  const count = parts[0].run.shard?.count ?? 1;
  return Array.from({ length: count }, (_, before) => {
    const run = parts.find((part) => (part.run.shard?.index ?? 1) === before + 1)?.run;
    const name = run && !run.shard ? `Run ${run.runId}` : `Shard ${before + 1}/${count}`;
    if (!run) return `${name} is missing.`;
    if (run.state === 'finished') return [];
    return `${name} did not finish. ${run.stopReason ?? 'It was killed, or is still running.'}`;
  }).flat();
}
