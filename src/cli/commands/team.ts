import { type Command, Option } from 'commander';
import { DEFAULT_EFFORT, DEFAULT_MODEL } from '../../jobs/job.js';
import { reportUsageAsJson } from '../failure.js';
import { collect, duration, word } from './agent/values.js';
import { positiveInteger } from '../selection.js';
import { plan } from './team/plan.js';
import { review } from './team/review.js';
import { run } from './team/run.js';

function withJobOptions(command: Command): Command {
  return command
    .option('--fresh', 'start again, whatever an earlier run has done')
    .addOption(new Option('--resume', 'go on where an earlier run ended (the default)').conflicts('fresh'))
    .option('--model <name>', 'the model', word, DEFAULT_MODEL)
    .option('--allow-network', "let the jobs' commands use the network")
    .option('--config <key=value>', 'a Codex setting for every job (repeatable)', collect)
    .option('--timeout <time>', 'fail a turn after so long in all', duration)
    .option('--idle-timeout <time>', 'fail a turn after so long without progress (default: 30m)', duration)
    .option('--parent <session>', 'who started the jobs (default: the agent that runs this command)', word);
}

export function define(team: Command): void {
  reportUsageAsJson(team);
  const subcommand = (usage: string, description: string): Command =>
    team
      .command(usage)
      .description(description)
      .option('--cd <dir>', "the folder to work in, from which the tasks' paths count", '.')
      .option('--json', 'print one JSON value');

  subcommand('plan <tasks.yaml>', 'Show the waves that the tasks would run in, and why').action(plan);

  withJobOptions(subcommand('run <tasks.yaml>', 'Run the tasks in waves in the checkout; nothing is committed'))
    .option('--effort <level>', 'the reasoning effort', word, DEFAULT_EFFORT)
    .option('--verify <command>', "run after each wave, in place of the file's verify")
    .action(run);

  withJobOptions(subcommand('review <task-file>', 'Implement a task, then review and fix it until it is approved'))
    .option('--rounds <n>', 'the most reviews in a row, and the most failing runs of the ticket', positiveInteger, 3)
    .option('--effort <level>', "the implementer's reasoning effort", word, 'medium')
    .option('--review-effort <level>', "the reviewer's reasoning effort", word, 'high')
    .option('--add-dir <dir>', 'another repository that the task may change (repeatable)', collect)
    .option('--qa <ticket>', 'after the review, run this ticket and fix what it proves wrong')
    .option('--serve <command>', 'start the app with this for each run of the ticket, and stop it afterwards')
    .action(review);
}
