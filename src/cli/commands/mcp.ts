import { once } from 'node:events';
import { Option, type Command } from 'commander';
import { McpClient } from '../../agents/mcp-client.js';
import { UsageError } from '../../errors.js';
import { loadPlan } from '../../project/load.js';
import type { Project } from '../../project/project.js';
import type { Ticket } from '../../project/tickets/ticket.js';
import type { Run, TicketResult } from '../../record/schema.js';
import { latestRunWith, readRun } from '../../record/store.js';
import { doubtsOf, headline } from '../../report/triage.js';
import type { RunEvent } from '../../run/events.js';
import { fanOut } from '../../run/scheduling/fanout.js';
import { awaitsSecondOpinion } from '../../run/ticket/awaiting.js';
import { showRun } from '../run-command.js';
import { assertSameApp, planOf, runToResume } from '../selection.js';

interface Options {
  verify: boolean;
  second?: boolean;
  run?: string;
  resume?: string | true;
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
    .addOption(
      new Option('--resume [run]', 'finish a run that was stopped (default: the last)').conflicts(['second', 'run']),
    )
    .action(serve);
}

interface Work {
  project: Project;
  /** Every ticket that the command is about. */
  chosen: Ticket[];
  /** Those that are still to be tested. */
  tickets: Ticket[];
  /** The run that is carried on. */
  earlier?: Run;
}

async function workOf(targets: string[], { second, run: named, resume }: Options): Promise<Work> {
  if (resume) {
    const earlier = runToResume('mcp', resume, targets);
    const { project, tickets: chosen } = await planOf(earlier.planned);
    const done = new Set(earlier.tickets.map(({ id }) => id));
    return { project, chosen, tickets: chosen.filter(({ id }) => !done.has(id)), earlier };
  }
  const { project, tickets: chosen } = await loadPlan('.', { targets });
  if (!second) return { project, chosen, tickets: chosen };
  const only = chosen.length === 1 && !named ? chosen[0] : undefined;
  const earlier = only ? latestRunWith(project.root, only.id) : readRun(project.root, named);
  const tickets = chosen.filter((ticket) => awaitsSecondOpinion(project.root, earlier, ticket));
  if (tickets.length > 0) return { project, chosen, tickets, earlier };
  throw new UsageError(`No ticket of run ${earlier.runId} awaits a second opinion.`, 'Name another run with --run.');
}

async function serve(targets: string[], options: Options): Promise<void> {
  const { verify, second } = options;
  const { project, chosen, tickets, earlier } = await workOf(targets, options);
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
    async work(runContext, writer, open) {
      const mayStart = (): Promise<boolean> => client.takesTicket(runContext.signal);
      const pool = { concurrency: 1, places: project.config.concurrency, mayStart };
      await fanOut(runContext, writer, second ? tickets : open, pool);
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
  // A ticket ends with no result only when the run is stopping, and the client is to hear of that.
  if (event.type === 'done' && !event.probe && event.result) client.endTicket(resultOf(event.result));
}

function resultOf({ id, verdict, criteria, findings = [], warnings, report }: TicketResult): string {
  const lines = criteria.map((one, index) => {
    const doubts = doubtsOf(one).join(', ');
    const first = criteria.findIndex(({ verdict: other, reason }) => other === one.verdict && reason === one.reason);
    const reason = first < index ? `As for ${first + 1}.` : one.reason;
    const why = one.verdict === 'pass' ? doubts && `. For a person to look at: ${doubts}.` : `. ${reason}`;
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
  if (run?.state === 'finished') return `The run has finished: ${headline(run)}.`;
  const stopped = `The run stopped: ${run?.stopReason ?? 'It was interrupted.'}`;
  if (!run || run.tickets.length === run.planned.length) return stopped;
  return `${stopped} The verdicts given so far are kept, and \`qa mcp --resume ${run.runId}\` goes on from there.`;
}
