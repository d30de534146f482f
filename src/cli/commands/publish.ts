import { existsSync } from 'node:fs';
import { type Command, InvalidArgumentError } from 'commander';
import { UsageError } from '../../errors.js';
import { findRoot, nearestRoot } from '../../project/load.js';
import { linkTarget } from '../../publish/findings.js';
import { type Published, type PublishOptions, publishToIssues, publishToPullRequest } from '../../publish/publish.js';
import { readRun } from '../../record/store.js';
import { printable } from '../../report/words.js';
import { positiveInteger } from '../selection.js';
import { trackerAccess } from '../tracker-access.js';

interface Options extends Omit<PublishOptions, 'base'> {
  pr?: number;
  issues?: boolean;
  base?: string;
  json?: boolean;
}

function plainName(text: string): string {
  if (!/^\w+([.-]\w+)*$/.test(text)) throw new InvalidArgumentError('Use letters, digits, "-", "_" and ".".');
  return text;
}

/** An upload step that was skipped gives an empty address. */
function address(text: string): string {
  if (text && !linkTarget(text)) throw new InvalidArgumentError('Give an address that starts with https://.');
  return text;
}

export function define(command: Command): void {
  command
    .argument('[run]', "a run's id or folder (default: the latest run)")
    .option('--pr <number>', 'keep one comment on this GitHub pull request up to date', positiveInteger)
    .option('--issues', 'comment each verdict on the issue that the ticket was pulled from')
    .option('--base <run>', "the run to compare with (default: the base branch's latest in .qa/runs)")
    .option('--artifact-url <url>', "where the report is (default: the CI build's page)", address)
    .option('--name <name>', 'keep a comment of its own under this name, as for one of several apps', plainName)
    .option('--dry-run', 'show the comments, and send nothing')
    .option('--json', 'print the comments and what became of them as JSON')
    .action(publish);
}

async function publish(wanted: string | undefined, { pr, issues, json, ...given }: Options): Promise<void> {
  if (pr === undefined && !issues)
    throw new UsageError('Nowhere to publish is named.', 'Add --pr <number>, --issues, or both.');
  const root = wanted && existsSync(wanted) ? (nearestRoot('.') ?? process.cwd()) : findRoot('.');
  const run = readRun(root, wanted);
  const options = {
    ...given,
    artifactUrl: given.artifactUrl || undefined,
    base: given.base === undefined ? undefined : readRun(root, given.base),
  };
  if (issues && pr === undefined && !run.tickets.some(({ source }) => source))
    throw new UsageError(
      `No ticket of run ${run.runId} came from a tracker.`,
      'Get tickets with `qa pull`, and test them.',
    );
  const access = await trackerAccess(root);
  const all: object[] = [];
  const tell = ({ error, ...published }: Published): void => {
    const { target, outcome, url, body } = published;
    all.push({ ...published, error: error?.message });
    if (error) {
      console.error(printable(`${target}: ${error.message} ${error.remedy ?? ''}`));
      process.exitCode = error.exitCode;
    } else if (!json)
      console.log(
        printable(
          outcome === 'not sent'
            ? `──── For ${target}, not sent ────\n${body}`
            : `${outcome.padEnd(9)} ${url ?? target}`,
        ),
      );
  };
  if (pr !== undefined) tell(await publishToPullRequest(root, run, pr, access, options));
  if (issues) for await (const published of publishToIssues(run, access, options)) tell(published);
  if (json) console.log(JSON.stringify(all));
}
