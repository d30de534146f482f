import { type Command, Option } from 'commander';
import { codeOf } from '../../errors.js';
import { DEFAULT_EFFORT, DEFAULT_MODEL, STATES } from '../../jobs/job.js';
import { reportUsageAsJson } from '../failure.js';
import { collect, countOrAll, duration, word } from './agent/values.js';

/** Loads a subcommand's code when it runs, so that `status` pays for nothing that `run` needs. */
function lazily<Name extends string>(
  load: () => Promise<Record<NoInfer<Name>, (...args: never[]) => Promise<void>>>,
  name: Name,
): (...args: unknown[]) => Promise<void> {
  return async (...args) => (await load())[name](...(args as never[]));
}

const turns = () => import('./agent/turns.js');
const status = () => import('./agent/status.js');
const control = () => import('./agent/control.js');

function withTurnOptions(command: Command): Command {
  const byDefault = (first: string): string => `(default: ${command.name() === 'run' ? first : 'as in the last turn'})`;
  return command
    .argument('[prompt]', 'the task, or - to read it from stdin')
    .option('--prompt-file <file>', 'read the prompt from a file')
    .option('--wait', 'watch until the turn ends; the job goes on if this command is killed')
    .option('--model <name>', `the model ${byDefault(DEFAULT_MODEL)}`, word)
    .option('--effort <level>', `the reasoning effort ${byDefault(DEFAULT_EFFORT)}`, word)
    .option('--idle-timeout <time>', `fail a turn after so long without progress ${byDefault('30m')}`, duration)
    .option('--timeout <time>', 'fail a turn after so long in all', duration);
}

export function define(agent: Command): void {
  // A reader such as `head` may leave early.
  process.stdout.on('error', (error) => {
    if (codeOf(error) !== 'EPIPE') throw error;
  });
  reportUsageAsJson(agent);
  const subcommand = (usage: string, description: string): Command =>
    agent.command(usage).description(description).option('--json', 'print one JSON value');

  withTurnOptions(subcommand('run', 'Start a job in the background, and print its id'))
    .option('--cd <dir>', 'the folder to work in', '.')
    .addOption(
      new Option('--sandbox <mode>', 'what it may write')
        .choices(['read-only', 'workspace-write'])
        .default('workspace-write'),
    )
    .option('--worktree', 'work in a new git worktree, on the branch subagent/<id>')
    .option('--allow-network', "let the job's commands use the network")
    .option('--add-dir <dir>', 'another folder that it may write (repeatable)', collect)
    .option('--config <key=value>', 'a Codex setting, applied last on every turn (repeatable)', collect)
    .option('--playwright-storage-state <file>', 'give it a guarded browser with this login')
    .option('--allow-changes', "let that browser change the app's data")
    .option('--parent <session>', 'who started it (default: the agent that runs this command)', word)
    .action(lazily(turns, 'run'));

  withTurnOptions(subcommand('send <id>', 'Give a finished job another turn on its thread')).action(
    lazily(turns, 'send'),
  );

  subcommand('wait <id>', "Watch until the job's turn ends")
    .option('--timeout <time>', 'give up after so long, with exit 3; the job goes on', duration)
    .action(lazily(status, 'wait'));

  subcommand('status <id>', 'Show a job').action(lazily(status, 'status'));

  subcommand('list', 'List jobs, newest first')
    .option('--parent <session>', 'only the jobs of this parent', word)
    .option('--mine', 'only the jobs of the agent that runs this command')
    .addOption(new Option('--state <states...>', 'only jobs in these states').choices(STATES))
    .option('--group', 'group by parent')
    .option('--all', 'show the whole table, not only running jobs and the newest 30')
    .action(lazily(() => import('./agent/list.js'), 'list'));

  subcommand('logs <id>', "Print a job's latest events")
    .option('--tail <n>', 'how many, or "all"', countOrAll, 50)
    .addOption(new Option('-f, --follow', 'go on until the turn ends').conflicts('json'))
    .option('--pretty', 'a readable view')
    .action(lazily(() => import('./agent/logs.js'), 'logs'));

  subcommand('stop <id>', "End the job's turn and every process that it started").action(lazily(control, 'stop'));

  subcommand('takeover <id>', "Open the job's thread in interactive Codex, and lock out send")
    .option('--release', 'hand the job back, so that send works again')
    .action(lazily(() => import('./agent/takeover.js'), 'takeover'));

  subcommand('rm <id>', 'Forget a job and remove its worktree; commits are kept')
    .option('--force', "discard the worktree's uncommitted changes and ignored files")
    .action(lazily(control, 'rm'));

  subcommand('prune', 'Remove old finished jobs')
    .addOption(
      new Option('--older-than <time>', 'how long they must have been finished')
        .argParser(duration)
        .default(duration('7d'), '7d'),
    )
    .action(lazily(control, 'prune'));
}
