import { pruneJobs, type Removal, removeJob } from '../../../jobs/store/remove.js';
import { stopJob } from '../../../jobs/stop.js';
import { viewOf } from '../../../jobs/view.js';
import { count } from '../../../report/words.js';
import { type Format, inert, print } from './output.js';

const keptLines = ({ keptBranches }: Removal): string[] =>
  keptBranches.map((branch) => `Kept the branch ${branch}: it has commits that no other branch has.`);

export async function stop(id: string, format: Format): Promise<void> {
  const job = await stopJob(id);
  print(format, viewOf(job), () =>
    job.state === 'stopped' ? `Job ${id} is stopped.` : `Job ${id} was already ${job.state}.`,
  );
}

export async function rm(id: string, options: Format & { force?: boolean }): Promise<void> {
  const removal = await removeJob(id, options);
  print(options, removal, () => [`Removed job ${id}.`, ...keptLines(removal)].join('\n'));
}

export async function prune(options: Format & { olderThan: number }): Promise<void> {
  const { removed, kept } = await pruneJobs(options.olderThan);
  print(options, { removed, kept }, () =>
    [
      `Removed ${count(removed.length, 'job')}.`,
      ...removed.flatMap(keptLines),
      ...kept.map(({ shortId, reason }) => `Kept job ${shortId}. ${inert(reason)}`),
    ].join('\n'),
  );
}
