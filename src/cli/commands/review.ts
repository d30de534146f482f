import { Option, type Command } from 'commander';
import { UsageError } from '../../errors.js';
import { findRoot } from '../../project/load.js';
import type { Decision, TicketResult } from '../../record/schema.js';
import { latestRunWith, readRun } from '../../record/store.js';
import { accepting, criterionOf, reviewerName, saveDecisions, type DecisionInput } from '../../review/decisions.js';
import { askForRulings, badge, describeCriterion, describeTicket } from '../../review/terminal.js';
import { isOpen } from '../../report/triage.js';
import { assertChangeable, ticketOf } from '../../review/update.js';
import { canAccept } from '../../report/new-values.js';
import { recordingNews } from '../../report/review-words.js';
import { oneLine } from '../../report/words.js';
import { wholeNumber } from '../whole-number.js';

interface Options {
  run?: string;
  criterion?: number;
  confirm?: boolean;
  accept?: boolean;
  overturn?: Decision['verdict'];
  reason?: string;
  by?: string;
  json?: boolean;
}

const parseCriterion = wholeNumber('Give a number, counted from 1.', 1);

export function define(command: Command): void {
  const overturn = new Option('--overturn <verdict>', 'give another verdict, or settle a dispute; needs --reason');
  command
    .description('Confirm or overturn a verdict. With no decision given, shows the evidence, and asks on a terminal.')
    .argument('<ticket>', "a ticket's id")
    .option('--run <run>', 'a run (default: the latest that has the ticket)')
    .option('--criterion <n>', 'a criterion, counted from 1 (default: those that are open)', parseCriterion)
    .option('--confirm', 'agree with the verdict')
    .addOption(overturn.choices(['pass', 'fail', 'blocked']).conflicts('confirm'))
    .addOption(
      new Option('--accept', 'where the data changed: record the new value, and pass').conflicts([
        'confirm',
        'overturn',
      ]),
    )
    .option('--reason <text>', 'why')
    .option('--by <name>', "who decides (default: git's user.name, or the account)")
    .option('--json', "print the ticket's result as JSON, and ask nothing")
    .action(review);
}

async function review(ticketId: string, options: Options): Promise<void> {
  const root = findRoot(process.cwd());
  const run = options.run ? readRun(root, options.run) : latestRunWith(root, ticketId);
  let ticket = ticketOf(run, ticketId);
  const all = ticket.criteria.map((_, index) => index + 1);
  const open = all.filter((number) => isOpen(criterionOf(ticket, number)));
  const numbers = options.criterion ? [options.criterion] : open.length > 0 ? open : all;

  const save = async (...rulings: DecisionInput[]): Promise<void> => {
    const before = ticket;
    ticket = await saveDecisions(root, run.runId, ticketId, options.by || (await reviewerName(root)), rulings);
    for (const { criterion, seen, verdict, accept } of rulings) {
      console.error(`Criterion ${criterion}: ${seen === verdict ? 'confirmed' : `${seen} changed to`} ${verdict}.`);
      const news = recordingNews(criterionOf(before, criterion), criterionOf(ticket, criterion));
      if (news) console.error(news);
      if (accept)
        console.error(`${oneLine(criterionOf(ticket, criterion).decisions.at(-1)!.reason)} Commit the recording.`);
    }
    console.error(`${badge(ticket.verdict)} ${oneLine(ticketId)} in run ${run.runId}`);
  };

  const acceptable = numbers.filter((number) => canAccept(criterionOf(ticket, number)));
  if (options.accept) {
    const chosen = acceptable.length > 0 ? acceptable : numbers;
    await save(...chosen.map((number) => accepting(ticket, number, options.reason)));
  } else if (options.confirm || options.overturn) {
    await save(...rulingsFrom(options, ticket, numbers));
  } else if (options.reason !== undefined) {
    throw new UsageError('--reason belongs to a decision.', 'Add --confirm, or --overturn with a verdict.');
  } else if (!options.json && process.stdin.isTTY && process.stdout.isTTY) {
    assertChangeable(root, run.runId);
    console.error(describeTicket(run.runId, ticket));
    await askForRulings(ticket, numbers, save, { input: process.stdin, output: process.stderr });
  } else if (!options.json) {
    const shown = (options.criterion ? numbers : all).map((number) => describeCriterion(ticket, number));
    console.log([describeTicket(run.runId, ticket), ...shown].join('\n'));
    console.error('\nTo decide, add --criterion <n> and --confirm, or --overturn <verdict> --reason <why>.');
    if (acceptable.length > 0) console.error('Where the data changed, --accept records the new value.');
  }
  if (options.json) console.log(JSON.stringify(ticket));
}

function rulingsFrom({ overturn, reason = '' }: Options, ticket: TicketResult, numbers: number[]): DecisionInput[] {
  if (overturn && numbers.length > 1) {
    throw new UsageError(`Which criterion of ${ticket.id}?`, `Add --criterion with one of ${numbers.join(', ')}.`);
  }
  return numbers.map((criterion) => {
    const seen = criterionOf(ticket, criterion).verdict;
    const verdict = overturn ?? seen;
    const name = `Criterion ${criterion} of ${ticket.id}`;
    if (verdict === 'disputed') {
      throw new UsageError(
        `${name} is disputed, so there is no verdict to confirm.`,
        `Settle it with --criterion ${criterion} --overturn pass|fail|blocked --reason <why>.`,
      );
    }
    if (overturn === seen) throw new UsageError(`${name} is already ${seen}.`, 'Use --confirm to agree with it.');
    if (overturn && !reason.trim()) throw new UsageError('Changing a verdict needs a reason.', 'Add --reason <why>.');
    return { criterion, seen, verdict, reason };
  });
}
