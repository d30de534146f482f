import { InvalidArgumentError, type Command } from 'commander';
import { findRoot } from '../../project/load.js';
import { pruneRuns, type KeptReason } from '../../record/prune.js';
import { count } from '../../report/words.js';
import { wholeNumber } from '../whole-number.js';

interface Options {
  keep?: number;
  olderThan?: number;
  dryRun?: boolean;
  json?: boolean;
}

const DEFAULT_KEEP = 10;
const HOURS: Record<string, number> = { h: 1, d: 24, w: 168 };
const KEPT_BECAUSE: Record<Exclude<KeptReason, 'recent'>, string> = {
  running: 'it is running',
  decisions: "it holds a person's decision",
  linked: '.qa/reports leads to it',
  unreadable: 'its run.json cannot be read, so it may hold decisions',
};

const parseKeep = wholeNumber('Give a whole number, such as 10.');

export function define(command: Command): void {
  command
    .description('Remove old runs. Recordings, running runs and runs with a decision always stay.')
    .option('--keep <n>', `keep the newest n runs (default: ${DEFAULT_KEEP}, or 1 with --older-than)`, parseKeep)
    .option('--older-than <age>', 'remove only runs older than this, such as 12h, 30d or 4w', parseAge)
    .option('--dry-run', 'say what would go, and remove nothing')
    .option('--json', 'print the result as JSON')
    .action(async ({ keep, olderThan, dryRun = false, json }: Options) => {
      const result = await pruneRuns(findRoot(process.cwd()), {
        keep: keep ?? (olderThan === undefined ? DEFAULT_KEEP : 1),
        olderThanMs: olderThan ?? 0,
        dryRun,
      });
      if (json) return console.log(JSON.stringify({ dryRun, ...result }));
      const verb = dryRun ? 'Would remove' : 'Removed';
      for (const runId of result.removed) console.log(`${verb} ${runId}`);
      for (const { runId, reason } of result.kept) {
        if (reason !== 'recent') console.log(`Kept ${runId}: ${KEPT_BECAUSE[reason]}`);
      }
      console.log(`${verb} ${count(result.removed.length, 'run')}; ${result.kept.length} kept.`);
    });
}

function parseAge(value: string): number {
  const [, number, unit = ''] = /^(\d+)\s*([hdw])$/.exec(value.toLowerCase()) ?? [];
  const hours = HOURS[unit];
  if (!hours) throw new InvalidArgumentError('Give a number and h, d or w, such as 30d.');
  return Number(number) * hours * 3_600_000;
}
