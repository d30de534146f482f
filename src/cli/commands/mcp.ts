import { once } from 'node:events';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import type { Command } from 'commander';
import { UsageError } from '../../errors.js';
import { createMcpServer } from '../../gateway/mcp-server.js';
import { loadPlan } from '../../project/load.js';
import type { Run } from '../../record/schema.js';
import { ClientDriver } from '../../run/client-driver.js';
import { fanOut } from '../../run/fanout.js';
import { conduct } from '../run/conduct.js';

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
      const client = new ClientDriver(project, ticket, gone.signal);
      await createMcpServer(client.offer).connect(new StdioServerTransport());
      const run = await conduct({
        command: 'mcp',
        project,
        tickets,
        settings: { recordings: 'ignore', verify, probe: 'quick', driver: client.drive },
        output: 'nothing',
        work: (rig, ledger) => fanOut(rig, ledger, tickets, { concurrency: 1 }),
      });
      client.end(outcomeOf(run));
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
