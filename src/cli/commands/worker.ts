import type { Command } from 'commander';
import { interruptible } from '../interruptible.js';
import { ensureIgnored } from '../../project/ignore.js';
import { loadPlan, type Plan } from '../../project/load.js';
import { RedisAddress } from '../../queue/address.js';
import { oneLine } from '../../report/words.js';
import type { RunEvent } from '../../run/events.js';
import { paintFor } from '../output/paint.js';
import { resultLine } from '../output/progress.js';
import { positiveInteger } from '../selection.js';

export function define(command: Command): void {
  command
    .argument('[tickets...]', 'the tickets that it may take: files, folders, ids or globs (default: .qa/tickets/)')
    .requiredOption('--queue <url>', 'redis://…, rediss://…, or env:NAME for a variable that holds one')
    .option('--concurrency <n>', "tickets at a time (default: the config's, or 3)", positiveInteger)
    .action(work);
}

async function work(targets: string[], options: { queue: string; concurrency?: number }): Promise<void> {
  const address = new RedisAddress(options.queue);
  const load = (): Promise<Plan> => loadPlan('.', { targets });
  const { root, config } = (await load()).project;
  ensureIgnored(root);
  const { serveQueue } = await import('../../queue/worker.js');
  const concurrency = options.concurrency ?? config.concurrency;
  await interruptible((signal) =>
    serveQueue({ address, baseUrl: config.baseUrl, concurrency, loadPlan: load, emit: log, signal }),
  );
}

function log(event: RunEvent): void {
  if (event.type === 'notice') console.error(oneLine(event.text));
  if (event.type === 'done' && event.result) console.error(resultLine(paintFor(process.stderr), event.result));
}
