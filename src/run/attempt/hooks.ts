import { execa } from 'execa';
import { awakeTimeout } from '../../awake-clock.js';
import { withLifeline } from '../../jobs/process/lifeline.js';
import { hookVariables } from '../../proof/text/hook-variables.js';
import { variablesIn, type Variables } from '../../proof/text/variables.js';
import { tokensPrinted } from '../../redact/printed.js';
import type { TicketRun } from '../ticket/ticket-run.js';
import { signal as send } from '../../jobs/process/processes.js';

const OUTPUT_LIMIT = 10_000_000;
const SHOWN_OUTPUT = 600;

type Hook = 'setup' | 'teardown';

/** Runs the ticket's `setup`, and gives the variables that it printed, or why it failed. */
export async function setUp(
  ticketRun: TicketRun,
  builtIn: Variables,
): Promise<{ variables: Variables; failure?: string }> {
  const { runContext, ticket, checkpoint } = ticketRun;
  if (ticket.teardown) checkpoint.note({ owesTeardown: builtIn });
  if (!ticket.setup) return { variables: builtIn };

  const { stdout, failure } = await runHook(ticketRun, 'setup', ticket.setup, builtIn, runContext.signal);
  const printed = variablesIn(stdout);
  for (const [name, value] of Object.entries(printed)) {
    runContext.redactor.learn(name, value);
    for (const token of tokensPrinted(name, value)) runContext.redactor.hide(token);
  }
  const variables = { ...builtIn, ...printed };
  try {
    if (ticket.teardown) checkpoint.note({ owesTeardown: runContext.redactor.redactDeep(variables) });
  } catch (error) {
    await tearDown(ticketRun, variables);
    throw error;
  }
  return { variables, failure };
}

/** Runs the ticket's `teardown`, even in a run that is being stopped. */
export async function tearDown(ticketRun: TicketRun, variables: Variables): Promise<void> {
  if (!ticketRun.ticket.teardown) return;
  const { runContext, ticket } = ticketRun;
  const run = (): ReturnType<typeof runHook> => runHook(ticketRun, 'teardown', ticket.teardown!, variables);
  let { failure } = await run();
  // It may have run into a restart of the app.
  if (failure && !runContext.signal.aborted && (await runContext.waitForApp(ticket.role).catch(() => false)))
    ({ failure } = await run());
  if (failure) {
    ticketRun.teardownFailed = true;
    ticketRun.warn(`TEARDOWN FAILED, so test data may be left in the app. ${failure}`);
  }
  ticketRun.checkpoint.note({ owesTeardown: undefined });
}

/** A run that is ending can confirm no login, so its teardown makes do with the latest. */
async function loginFor(ticketRun: TicketRun, name: Hook): Promise<string | undefined> {
  const { logins } = ticketRun.runContext;
  const { role } = ticketRun.ticket;
  if (!role) return undefined;
  try {
    return (ticketRun.statePath = await ticketRun.runContext.despiteOutage(() => logins.statePath(role)));
  } catch (error) {
    if (name === 'setup') throw error;
    return ticketRun.statePath ?? logins.describe(role).file;
  }
}

async function runHook(
  ticketRun: TicketRun,
  name: Hook,
  command: string,
  variables: Variables,
  signal?: AbortSignal,
): Promise<{ stdout: string; failure?: string }> {
  const { runContext, ticket } = ticketRun;
  const { root, config } = runContext.project;
  const state = await loginFor(ticketRun, name);
  signal?.throwIfAborted();
  const grace = name === 'teardown' ? config.timeouts.hook : 0;
  const given = hookVariables(variables);
  if (given.leftOut.length > 0)
    ticketRun.warn(
      `QA_VARIABLES has no room for ${given.leftOut.slice(0, 5).join(', ')}. The ${name} finds all variables in the file QA_VARIABLES_FILE.`,
    );
  // In a process group of its own, so that Ctrl-C spares a teardown and a deadline reaches the shell's children.
  const child = execa('/bin/sh', withLifeline(command, grace), {
    detached: true,
    cwd: root,
    stdio: ['ignore', 'pipe', 'pipe', 'pipe'],
    reject: false,
    maxBuffer: OUTPUT_LIMIT,
    env: {
      QA_BASE_URL: config.baseUrl,
      QA_STORAGE_STATE: state,
      QA_TICKET: ticket.id,
      ...given.env,
    },
  });
  const deadline = awakeTimeout(config.timeouts.hook * 1000);
  const stop = signal ? AbortSignal.any([deadline, signal]) : deadline;
  const kill = (): void => {
    if (child.pid) send(-child.pid, 'SIGKILL');
    child.stdout.destroy();
    child.stderr.destroy();
  };
  stop.addEventListener('abort', kill);
  const { stdout, stderr, failed, exitCode, isMaxBuffer } = await child;
  given.remove();
  stop.removeEventListener('abort', kill);
  if (!failed) return { stdout };

  if (isMaxBuffer) {
    const failure = `The ${name} \`${command}\` printed more than the limit of ${OUTPUT_LIMIT / 1e6} MB. Send its output to a file.`;
    return { stdout: '', failure };
  }
  const ending = deadline.aborted
    ? `did not end within ${config.timeouts.hook} s (timeouts.hook)`
    : exitCode === undefined
      ? 'was stopped'
      : `exited with ${exitCode}`;
  const output = runContext.redactor
    .redact(stderr || stdout)
    .trim()
    .slice(-SHOWN_OUTPUT);
  return {
    stdout,
    failure: `The ${name} \`${command}\` ${ending}${output ? `: ${output}` : '.'}`,
  };
}
