import { execa } from 'execa';
import { codeOf } from '../errors.js';
import { withLifeline } from '../jobs/lifeline.js';
import { variablesIn, type Variables } from '../proof/variables.js';
import type { Trial } from './trial.js';

const OUTPUT_LIMIT = 10_000_000;
const SHOWN_OUTPUT = 600;

type Hook = 'setup' | 'teardown';

/** Runs the ticket's `setup`, and gives the variables that it printed, or why it failed. */
export async function setUp(trial: Trial, builtIn: Variables): Promise<{ variables: Variables; failure?: string }> {
  const { rig, ticket, slate } = trial;
  if (ticket.teardown) slate.note({ owesTeardown: builtIn });
  if (!ticket.setup) return { variables: builtIn };

  const { stdout, failure } = await runHook(trial, 'setup', ticket.setup, builtIn, rig.signal);
  const printed = variablesIn(stdout);
  for (const [name, value] of Object.entries(printed)) rig.redactor.learn(name, value);
  const variables = { ...builtIn, ...printed };
  try {
    if (ticket.teardown) slate.note({ owesTeardown: rig.redactor.redactDeep(variables) });
  } catch (error) {
    await tearDown(trial, variables);
    throw error;
  }
  return { variables, failure };
}

/** Runs the ticket's `teardown`, even in a run that is being stopped. */
export async function tearDown(trial: Trial, variables: Variables): Promise<void> {
  if (!trial.ticket.teardown) return;
  const { failure } = await runHook(trial, 'teardown', trial.ticket.teardown, variables);
  if (failure) {
    trial.teardownFailed = true;
    trial.warn(`TEARDOWN FAILED, so test data may be left in the app. ${failure}`);
  }
  trial.slate.note({ owesTeardown: undefined });
}

/** A run that is ending can confirm no login, so its teardown makes do with the latest. */
async function loginFor(trial: Trial, name: Hook): Promise<string | undefined> {
  const { logins } = trial.rig;
  const { role } = trial.ticket;
  if (!role) return undefined;
  try {
    return (trial.statePath = await logins.statePath(role));
  } catch (error) {
    if (name === 'setup') throw error;
    return trial.statePath ?? logins.describe(role).file;
  }
}

async function runHook(
  trial: Trial,
  name: Hook,
  command: string,
  variables: Variables,
  signal?: AbortSignal,
): Promise<{ stdout: string; failure?: string }> {
  const { rig, ticket } = trial;
  const { root, config } = rig.project;
  const state = await loginFor(trial, name);
  signal?.throwIfAborted();
  const grace = name === 'teardown' ? config.timeouts.hook : 0;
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
      QA_VARIABLES: JSON.stringify(variables),
    },
  });
  const deadline = AbortSignal.timeout(config.timeouts.hook * 1000);
  const stop = signal ? AbortSignal.any([deadline, signal]) : deadline;
  const kill = (): void => {
    try {
      if (child.pid) process.kill(-child.pid, 'SIGKILL');
    } catch (error) {
      if (codeOf(error) !== 'ESRCH') throw error;
    }
    child.stdout.destroy();
    child.stderr.destroy();
  };
  stop.addEventListener('abort', kill);
  const { stdout, stderr, failed, exitCode } = await child;
  stop.removeEventListener('abort', kill);
  if (!failed) return { stdout };

  const ending = deadline.aborted
    ? `did not end within ${config.timeouts.hook} s (timeouts.hook)`
    : exitCode === undefined
      ? 'was stopped'
      : `exited with ${exitCode}`;
  const output = rig.redactor
    .redact(stderr || stdout)
    .trim()
    .slice(-SHOWN_OUTPUT);
  return {
    stdout,
    failure: `The ${name} \`${rig.redactor.redact(command)}\` ${ending}${output ? `: ${output}` : '.'}`,
  };
}
