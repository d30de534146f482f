import { once } from 'node:events';
import { Option, type Command } from 'commander';
import { McpClient } from '../../agents/mcp-client.js';
import { UsageError } from '../../errors.js';
import { loadPlan } from '../../project/load.js';
import type { Run, TicketResult } from '../../record/schema.js';
import { latestRunWith, readRun } from '../../record/store.js';
import { doubtsOf, headline } from '../../report/triage.js';
import type { RunEvent } from '../../run/events.js';
import { fanOut } from '../../run/scheduling/fanout.js';
import { awaitsSecondOpinion } from '../../run/ticket/awaiting.js';
import { showRun } from '../run-command.js';
import { assertSameApp } from '../selection.js';

interface Options {
  verify: boolean;
  second?: boolean;
  run?: string;
}

export function define(command: Command): void {
  command
    .argument('[tickets...]', 'files, folders, ids or globs (default: .qa/tickets/)')
    .option('--no-verify', 'take verdicts without a replay or a second agent')
    .addOption(
      new Option('--second', 'give the second opinions that the last run lacks; use a fresh client').conflicts(
        'verify',
      ),
    )
    .addOption(new Option('--run <run>', 'with --second: another run than the last').implies({ second: true }))
    .action(serve);
}

async function serve(targets: string[], { verify, second, run: named }: Options): Promise<void> {
  const { project, tickets: chosen } = await loadPlan('.', { targets });
  const only = chosen.length === 1 && !named ? chosen[0] : undefined;
  const lastRun = (): Run => (only ? latestRunWith(project.root, only.id) : readRun(project.root, named));
  const earlier = second ? lastRun() : undefined;
  const tickets = earlier ? chosen.filter((ticket) => awaitsSecondOpinion(project.root, earlier, ticket)) : chosen;
  if (earlier && tickets.length === 0) {
    throw new UsageError(`No ticket of run ${earlier.runId} awaits a second opinion.`, 'Name another run with --run.');
  }
  if (earlier) assertSameApp(earlier, project);

  const gone = new AbortController();
  process.stdin.on('end', () => gone.abort());
  const client = new McpClient(project, tickets, gone.signal);
  await client.connect();
  if (!(await client.asks())) return;

  const run = await showRun({
    command: 'mcp',
    resume: earlier?.runId,
    project,
    tickets,
    settings: {
      recordings: 'ignore',
      verify,
      probe: 'quick',
      client: { agent: client.agent, as: second ? 'second' : 'agent' },
    },
    output: 'nothing',
    onEvent: (event) => tell(client, event),
    async work(runContext, writer) {
      const mayStart = (): Promise<boolean> => client.takesTicket(runContext.signal);
      await fanOut(runContext, writer, tickets, { concurrency: 1, places: project.config.concurrency, mayStart });
      return writer.all.length < writer.run.planned.length ? 'The MCP client left before the last ticket.' : undefined;
    },
  });
  const awaiting = run && chosen.some((ticket) => awaitsSecondOpinion(project.root, run, ticket));
  client.endRun(
    outcomeOf(run) + (awaiting ? ' A fresh client, not you, can give the second opinions with `qa mcp --second`.' : ''),
  );
  // The client may still be reading the outcome.
  if (!(Number(process.exitCode) > 128) && !gone.signal.aborted) await once(gone.signal, 'abort');
}

function tell(client: McpClient, event: RunEvent): void {
  if (event.type === 'stage') client.report(`${event.id}: ${event.stage} is under way`);
  if (event.type === 'done' && !event.probe) client.endTicket(event.result && resultOf(event.result));
}

function resultOf({ id, verdict, criteria, findings = [], warnings, report }: TicketResult): string {
  const lines = criteria.map((one, index) => {
    const doubts = doubtsOf(one).join(', ');
    const why = one.verdict === 'pass' ? doubts && `. For a person to look at: ${doubts}.` : `. ${one.reason}`;
    return `${index + 1}. ${one.verdict} (${one.proof})${why}`;
  });
  // "Disputed" alone reads as if somebody had disagreed.
  const lacksSecond = criteria.some(({ opinions }) =>
    opinions.some(({ by, cause }) => by === 'second' && cause === 'model'),
  );
  if (lacksSecond)
    lines.push(
      '"Disputed" need not mean that anybody disagreed. Codex could give no second opinion, so that is still to come.',
    );
  const found = findings.map(({ title, proof }) => `Finding: ${title} (${proof})`);
  return [`${id}: ${verdict}`, ...lines, ...found, ...warnings, `Report: ${report}`].join('\n');
}

function outcomeOf(run: Run | undefined): string {
  if (run?.state !== 'finished') return `The run stopped: ${run?.stopReason ?? 'It was interrupted.'}`;
  return `The run has finished: ${headline(run)}.`;
}
