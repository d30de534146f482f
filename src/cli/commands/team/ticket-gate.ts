import { existsSync, realpathSync, statSync } from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { EnvironmentError, UsageError } from '../../../errors.js';
import { readIfThere } from '../../../jobs/store/store.js';
import { loadPlan } from '../../../project/load.js';
import type { Project } from '../../../project/project.js';
import { quarantineOf } from '../../../project/tickets/quarantine.js';
import type { Ticket } from '../../../project/tickets/ticket.js';
import { runSchema } from '../../../record/schema.js';
import { recordingPath } from '../../../record/store.js';
import { replaceFile } from '../../../replace-file.js';
import type { GateResult, TicketGate } from '../../../team/review/state.js';
import { requireFree, serving } from './serve.js';
import { ticketRunOf } from './ticket-run.js';

const QA = fileURLToPath(new URL('../../../../dist/cli/main.js', import.meta.url));

/** Wires a ticket into the review loop. Bad input is refused here, before any job has cost tokens. */
export async function gateOf(target: string, cwd: string, serve?: string): Promise<TicketGate> {
  const { project, tickets } = await loadPlan(cwd, { targets: [target] });
  const [ticket] = tickets;
  if (!ticket || tickets.length > 1)
    throw new UsageError(`--qa takes one ticket, and ${target} has ${tickets.length}.`, 'Name one by its id.');
  if (ticket.quarantine && ticket.criteria.every((_text, index) => quarantineOf(ticket, index + 1)))
    throw new UsageError(
      `Every criterion of ${ticket.file} is quarantined, so it cannot judge the work.`,
      'Take the criteria that the work is to meet out of its `quarantine`.',
    );
  const { baseUrl } = project.config;
  if (serve) await requireFree(baseUrl);
  const home = realpathSync(path.join(project.root, '.qa'));
  const named = existsSync(path.resolve(cwd, target)) ? path.resolve(cwd, target) : target;

  return {
    ...ticket,
    home,
    sealed: [home, ...filesBehind(project, ticket)],
    run(dir, signal) {
      const test = (): Promise<GateResult> => fanOut(project.root, named, ticket, signal);
      return serve ? serving({ command: serve, cwd, log: path.join(dir, 'app.log'), baseUrl }, signal, test) : test();
    },
  };
}

/** The ticket's own file, and those that it and its role name: scripts of hooks and logins, and uploads. */
function filesBehind({ root, config }: Project, { file, setup, teardown, uploads, role }: Ticket): string[] {
  const words = `${setup ?? ''} ${teardown ?? ''}`.split(/[\s"';&|()<>=]+/);
  const script = role === undefined ? undefined : config.roles[role]?.login?.script;
  return [file, ...uploads, ...words, script ?? '']
    .map((name) => path.resolve(root, name))
    .filter((candidate) => existsSync(candidate) && statSync(candidate).isFile())
    .map((found) => realpathSync(found));
}

async function fanOut(root: string, target: string, ticket: Ticket, signal: AbortSignal): Promise<GateResult> {
  const recording = recordingPath(root, ticket.id);
  const recorded = readIfThere(recording);
  // In a group of its own it gets one signal from here, and no second from the terminal that would cut its teardown short.
  const child = execa(process.execPath, [QA, 'fanout', '--json', '--probe', 'quick', '--', target], {
    cwd: root,
    stdin: 'ignore',
    stderr: { transform: indented, preserveNewlines: true },
    detached: true,
    cancelSignal: signal,
    forceKillAfterDelay: false,
    reject: false,
  });
  child.stderr.pipe(process.stderr, { end: false });
  const { stdout } = await child;
  const run = stdout.startsWith('{') ? runSchema.safeParse(JSON.parse(stdout)).data : undefined;
  const result = run?.tickets.find(({ id }) => id === ticket.id);
  // With the new checks saved, the next run would pass on them without a word. A person accepts them by `qa fanout`.
  if (recorded && result?.criteria.some(({ expectationChanged }) => expectationChanged))
    replaceFile(recording, recorded);
  signal.throwIfAborted();
  if (result) return ticketRunOf(result, root);
  throw new EnvironmentError(
    `${ticket.id} could not be run. ${run?.stopReason ?? 'The cause is above.'}`,
    'The work so far is kept. Mend the cause, and run the same command again to go on.',
  );
}

function* indented(line: unknown): Generator<string> {
  yield `  ${String(line)}`;
}
