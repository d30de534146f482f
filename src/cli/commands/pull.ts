import path from 'node:path';
import { Argument, type Command } from 'commander';
import { UsageError } from '../../errors.js';
import { formatPlace, escapeControls, problemsError } from '../../project/input/problem.js';
import { findRoot, inspectTickets } from '../../project/load.js';
import { type Pulled, writeIssues } from '../../project/tickets/sources/pull.js';
import { whoWrites } from '../../project/tickets/ticket.js';
import { whyUnready } from '../../project/tickets/unready.js';
import { count } from '../../report/words.js';
import { trackerAccess } from '../tracker-access.js';

export function define(command: Command): void {
  command
    .addArgument(new Argument('<tracker>', 'where the issues are').choices(['github', 'jira']))
    .argument('<query...>', 'a GitHub search such as "label:qa is:open", or JQL')
    .option('--dry-run', 'say what would change, and write nothing')
    .option('--json', 'print the files as JSON')
    .action(async (tracker: 'github' | 'jira', words: string[], options: { dryRun?: boolean; json?: boolean }) => {
      const query = words.join(' ').trim();
      if (!query)
        throw new UsageError('The query is empty.', 'Say which issues to pull, as in: qa pull github label:qa');
      const root = findRoot('.');
      const service =
        tracker === 'github'
          ? (await import('../../project/tickets/sources/github.js')).GitHub
          : (await import('../../project/tickets/sources/jira.js')).Jira;
      const issues = await (await service.connect(await trackerAccess(root))).search(query);
      const { pulled, problems } = await writeIssues(root, issues, options);
      if (!options.json)
        for (const { outcome, file } of pulled) console.log(escapeControls(`${outcome.padEnd(9)} ${file}`));
      for (const { file, copy } of pulled.filter(({ copy }) => copy))
        console.error(
          escapeControls(`${file} was edited here and in the tracker. The earlier version goes to ${copy}.`),
        );
      if (!options.dryRun && pulled.length > 0) await tellHowRead(root, pulled);
      const found = issues.length === 0 ? 'No issue matches' : count(pulled.length, 'issue');
      console.error(`${found}.${options.dryRun ? ' Nothing was written.' : ''}`);
      if (problems.length > 0) throw problemsError(problems);
      if (options.json) console.log(JSON.stringify(pulled));
    });
}

/** What would otherwise first show at the start of a run. */
async function tellHowRead(root: string, pulled: Pulled[]): Promise<void> {
  const targets = pulled.map(({ file }) => path.join(root, file));
  const { tickets, problems } = await inspectTickets(root, { targets, forDrafting: true });
  const lines = [
    ...tickets.flatMap((ticket) => whyUnready(ticket)?.replace(/^/, `${ticket.id}: `) ?? []),
    ...problems.map((problem) => `${formatPlace(problem)}: ${problem.cause} ${problem.remedy}`),
    ...(tickets.some(({ changes }) => changes.length > 0) ? [whoWrites(tickets)] : []),
  ];
  for (const line of lines) console.error(escapeControls(line));
}
