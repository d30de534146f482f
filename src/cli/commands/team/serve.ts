import { connect } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { EnvironmentError } from '../../../errors.js';
import { startCommand } from '../../../team/command.js';
import { inert } from '../agent/output.js';

const START_MS = 5 * 60_000;

function listens(baseUrl: string): Promise<boolean> {
  const { hostname, port, protocol } = new URL(baseUrl);
  const host = hostname.replace(/^\[|\]$/g, '');
  const socket = connect({ host, port: Number(port || (protocol === 'https:' ? 443 : 80)), timeout: 2000 });
  return new Promise<boolean>((resolve) => {
    socket.once('connect', () => resolve(true));
    for (const event of ['error', 'timeout']) socket.on(event, () => resolve(false));
  }).finally(() => socket.destroy());
}

/** An app that is there already would be tested in place of the checkout's code. */
export async function requireFree(baseUrl: string): Promise<void> {
  if (await listens(baseUrl))
    throw new EnvironmentError(
      `Something already listens at ${baseUrl}, where --serve is to start the app.`,
      'Stop it, or leave out --serve if it picks up changes by itself.',
    );
}

/** Starts the app from the checkout as it is now, does `work` once it listens, and ends it. */
export async function serving<Result>(
  { command, cwd, log, baseUrl }: { command: string; cwd: string; log: string; baseUrl: string },
  signal: AbortSignal,
  work: () => Promise<Result>,
): Promise<Result> {
  await requireFree(baseUrl);
  const app = startCommand(command, cwd, log);
  const deadline = Date.now() + START_MS;
  try {
    while (!(await listens(baseUrl))) {
      const exited = await Promise.race([app.exitCode.then(() => true), sleep(100, false)]);
      signal.throwIfAborted();
      if (exited || Date.now() > deadline)
        throw new EnvironmentError(
          inert(
            `\`${command}\` ${exited ? 'ended' : 'ran for 5 minutes'} without listening at ${baseUrl}.\n${await app.end()}`,
          ),
          `Its output is in ${log}. Mend the cause, and run the same command again to go on.`,
        );
    }
    return await work();
  } finally {
    await app.end();
  }
}
