import { InvalidArgumentError, Option, type Command } from 'commander';
import { UsageError } from '../../errors.js';
import { findRoot } from '../../project/load.js';
import { RedisAddress } from '../../queue/address.js';
import { readRun } from '../../record/store.js';
import { fanOut } from '../../run/scheduling/fanout.js';
import type { RunSettings } from '../../run/run-context.js';
import { keepRecordings, takeShard, type ShardName } from '../../run/shards/split.js';
import { showRun } from '../run-command.js';
import { showPlan } from '../output/dry-run.js';
import {
  assertSameApp,
  planOf,
  positiveInteger,
  runToResume,
  selectPlan,
  selectsTickets,
  type SelectionOptions,
} from '../selection.js';

interface Options extends SelectionOptions {
  probe: RunSettings['probe'];
  fresh?: boolean;
  verify: boolean;
  resume?: string | true;
  dryRun?: boolean;
  maxTokens?: number;
  shard?: ShardName;
  queue?: string;
  queueWait: number;
}

export function define(command: Command): void {
  selectsTickets(command)
    .addOption(
      new Option('--probe <how>', 'quick confirms the login with no model')
        .choices(['agent', 'quick'])
        .default('agent'),
    )
    .option('--fresh', 'ignore recordings, and ask agents')
    .option('--no-verify', 'take verdicts without a replay or a second agent')
    .addOption(
      new Option('--resume [run]', 'finish a run that was stopped (default: the last)').conflicts([
        'tag',
        'lastFailed',
        'shard',
      ]),
    )
    .option('--max-tokens <n>', 'start no further ticket once this many are spent', positiveInteger)
    .option('--dry-run', 'show the plan and the prompts, and start nothing')
    .option('--shard <i/n>', 'test only the i-th of n parts; `qa merge` joins their runs', shardName)
    .option('--queue <url>', 'have `qa worker` processes test the tickets: redis://…, rediss://… or env:NAME')
    .option('--queue-wait <seconds>', 'how long to go on without a worker or without Redis', positiveInteger, 30)
    .action(fanout);
}

function shardName(text: string): ShardName {
  const [index = 0, count = 0] = /^(\d{1,4})\/(\d{1,4})$/.exec(text)?.slice(1).map(Number) ?? [];
  if (index < 1 || index > count) throw new InvalidArgumentError('Give i/n with i from 1 to n, such as 2/4.');
  return { index, count };
}

async function fanout(targets: string[], options: Options): Promise<void> {
  const address = options.queue === undefined ? undefined : new RedisAddress(options.queue);
  const resumed = options.resume === undefined ? undefined : runToResume('fanout', options.resume, targets);
  if (options.shard && options.lastFailed) assertLastRunIsWhole();
  const whole = resumed ? await planOf(resumed.planned) : await selectPlan(targets, options);
  const { project } = whole;
  const { tickets, shard } = options.shard
    ? takeShard(whole.tickets, options.shard)
    : { tickets: whole.tickets, shard: resumed?.shard };
  if (resumed) assertSameApp(resumed, project);
  const settings: RunSettings = {
    recordings: options.fresh ? 'ignore' : 'prefer',
    verify: options.verify,
    probe: options.probe,
  };
  const concurrency = options.concurrency ?? project.config.concurrency;
  if (options.dryRun) return showPlan({ ...whole, tickets }, settings, concurrency, options.json ?? false);

  await showRun({
    command: 'fanout',
    resume: resumed?.runId,
    shard,
    project,
    tickets,
    settings,
    output: options.json ? 'json' : 'summary',
    async work(runContext, writer, open) {
      const { maxTokens } = options;
      try {
        if (!address) return await fanOut(runContext, writer, open, { concurrency, maxTokens });
        // Loaded here, so that one machine never pays for BullMQ.
        const { fanOutToQueue } = await import('../../queue/submit.js');
        const limits = { patienceMs: options.queueWait * 1000, concurrency: options.concurrency, maxTokens };
        return await fanOutToQueue(runContext, writer, open, { address, ...limits });
      } finally {
        if (shard) keepRecordings(project.root, writer);
      }
    },
  });
}

/** Shards that each split the failures of their own last shard would test some tickets twice and others never. */
function assertLastRunIsWhole(): void {
  const { runId, shard } = readRun(findRoot('.'));
  if (!shard) return;
  throw new UsageError(
    `--last-failed cannot be split: the last run, ${runId}, is only shard ${shard.index}/${shard.count}.`,
    "Start every shard from a checkout whose last run is `qa merge`'s, or name the tickets.",
  );
}
