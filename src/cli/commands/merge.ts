import type { Command } from 'commander';
import { ensureIgnored } from '../../project/ignore.js';
import { nearestRoot } from '../../project/load.js';
import { exitCodeOf } from '../../record/totals.js';
import { appendStepSummary } from '../../report/outputs.js';
import { findParts, type ShardRun } from '../../run/shards/find-shards.js';
import { mergeParts } from '../../run/shards/merge.js';
import { summaryOf } from '../output/summary.js';

export function define(command: Command): void {
  command
    .argument('<runs...>', "the shards' run folders, or a folder that they were downloaded into")
    .option('--json', 'print run.json on stdout')
    .action(async (places: string[], { json }: { json?: boolean }) => {
      // A job that only gathers artifacts needs no project around it.
      const root = nearestRoot('.') ?? process.cwd();
      const run = await mergeParts(root, findParts(root, places) as [ShardRun, ...ShardRun[]]);
      ensureIgnored(root);
      process.exitCode = exitCodeOf(run);
      appendStepSummary(run);
      if (json) console.log(JSON.stringify(run));
      (json ? process.stderr : process.stdout).write(summaryOf(root, run));
    });
}
