import { createInterface } from 'node:readline/promises';
import { Option, type Command } from 'commander';
import { EXIT } from '../../errors.js';
import { interruptible } from '../interruptible.js';
import { findRoot } from '../../project/load.js';
import type { CheckResult } from '../../record/schema.js';
import { latestRunWith, readRun } from '../../record/store.js';
import { withRechecks } from '../../review/rechecks.js';
import { assertChangeable, ticketOf, updateTicket } from '../../review/update.js';
import { oneLine, OUTCOME_WORDS } from '../../report/words.js';
import { recheck } from '../../review/recheck.js';
import { paintFor, verdictLabel } from '../output/paint.js';

interface Options {
  run?: string;
  here?: boolean;
  headed?: boolean;
  pause?: boolean;
  json?: boolean;
}

export function define(command: Command): void {
  command
    .argument('<ticket>', "a ticket's id")
    .option('--run <run>', 'the run whose checks to replay (default: the latest that has the ticket)')
    .option('--here', "use the project's address even if the run tested another")
    .option('--headed', 'show the browser')
    .addOption(new Option('--pause', 'wait for Enter at each check').implies({ headed: true }))
    .option('--json', "print the ticket's result")
    .action((ticketId: string, options: Options) => interruptible((signal) => measure(ticketId, options, signal)));
}

async function measure(ticketId: string, options: Options, signal: AbortSignal): Promise<void> {
  const { run: named, here, headed, pause, json } = options;
  const root = findRoot('.');
  const run = named ? readRun(root, named) : latestRunWith(root, ticketId);
  const before = ticketOf(run, ticketId);
  assertChangeable(root, run.runId);
  const measured = await recheck({
    root,
    runId: run.runId,
    ticketId,
    here,
    headed,
    signal,
    pause: pause ? (check) => waitAt(check, signal) : undefined,
    emit: (event) => event.type === 'notice' && console.error(oneLine(event.text)),
  });
  const ticket = await updateTicket(root, run.runId, ticketId, (current) => withRechecks(current, measured));

  const paint = paintFor(process.stdout);
  const latest = measured.criteria.map(({ rechecks }, index) =>
    rechecks.slice(before.criteria[index]?.rechecks.length).at(-1),
  );
  const verdicts = latest.map((it) => (it?.outcome === 'pass' || it?.outcome === 'fail' ? it.outcome : 'blocked'));
  process.exitCode = verdicts.includes('fail') ? EXIT.failed : verdicts.includes('blocked') ? EXIT.undecided : EXIT.ok;
  if (json) return console.log(JSON.stringify(ticket));
  for (const [index, { text, verdict }] of ticket.criteria.entries()) {
    console.log(
      `${verdictLabel(paint, verdicts[index] ?? 'blocked')} ${index + 1}. ${oneLine(text)} ${paint.dim(`(the run has: ${verdict})`)}`,
    );
    for (const check of latest[index]?.checks ?? []) console.log(`         ${describe(check)}`);
    if (verdicts[index] === 'blocked')
      console.log(`         ${oneLine(latest[index]?.detail ?? 'It has no checks to replay.')}`);
  }
  console.log(`A re-check changes no verdict. Next: qa review ${ticketId}`);
}

type ShownCheck = Pick<CheckResult, 'outcome' | 'description' | 'expected' | 'found'>;

function describe({ outcome, description, expected, found }: ShownCheck): string {
  return oneLine(`${OUTCOME_WORDS[outcome]}: ${description}. Expected ${expected}; found ${found}`);
}

async function waitAt(check: ShownCheck, signal: AbortSignal): Promise<void> {
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  await terminal.question(`${describe(check)}\nPress Enter to go on. `, { signal }).finally(() => terminal.close());
}
