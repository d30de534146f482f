import { once } from 'node:events';

import type { Command } from 'commander';
import { UsageError } from '../../errors.js';

import { loadPlan } from '../../project/load.js';
import type { Run } from '../../record/schema.js';
import { McpClient } from '../../agents/mcp-client.js';
import { fanOut } from '../../run/scheduling/fanout.js';
import { showRun } from '../run-command.js';

export function define(command: Command): void {
  command
    .argument('<ticket>', "a ticket's id or file")
    .option('--no-verify', 'take verdicts without a replay or a second agent')
    .action(async (target: string, { verify }: { verify: boolean }) => {
      const { project, tickets } = await loadPlan('.', { targets: [target] });
      const [ticket, ...others] = tickets;
      if (!ticket || others.length > 0)
        throw new UsageError(`"${target}" holds ${tickets.length} tickets.`, 'Name one by its id.');

      const gone = new AbortController();
      process.stdin.on('end', () => gone.abort());
      const client = new McpClient(project, ticket, gone.signal);
      await client.connect();
      const run = await showRun({
        command: 'mcp',
        project,
        tickets,
        settings: { recordings: 'ignore', verify, probe: 'quick', agent: client.agent },
        output: 'nothing',
        work: (runContext, writer) => fanOut(runContext, writer, tickets, { concurrency: 1 }),
      });
      client.end(run ? outcomeOf(run) : 'The run was interrupted.');
      // The client may still be reading the outcome.
      if (!(Number(process.exitCode) > 128) && !gone.signal.aborted) await once(gone.signal, 'abort');
    });
}

function outcomeOf({ tickets: [ticket], stopReason }: Run): string {
  if (!ticket) return `The run stopped: ${stopReason}`;
  const criteria = ticket.criteria.map(
    ({ verdict, proof, reason }, index) => `${index + 1}. ${verdict} (${proof}). ${reason}`,
  );
  return [`${ticket.id}: ${ticket.verdict}`, ...criteria, ...ticket.warnings, `Report: ${ticket.report}`].join('\n');
}
