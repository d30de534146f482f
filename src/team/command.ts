import { spawn } from 'node:child_process';
import { closeSync, openSync, readFileSync } from 'node:fs';
import { withLifeline } from '../jobs/process/lifeline.js';
import { endFamily, processInfo, signal as send } from '../jobs/process/processes.js';

const TAIL_LINES = 30;
const TAIL_LETTERS = 4000;

export interface Started {
  /** Nothing if it was killed. */
  exitCode: Promise<number | undefined>;
  /** Ends it and all that it started, and gives the end of its output. */
  end(): Promise<string>;
}

/** Starts one of the user's shell commands, outside any sandbox, with its output in `log`. */
export function startCommand(command: string, cwd: string, log: string): Started {
  const output = openSync(log, 'w', 0o600);
  const child = spawn('/bin/sh', withLifeline(command), {
    cwd,
    detached: true,
    stdio: ['ignore', output, output, 'pipe'],
  });
  closeSync(output);
  const root = child.pid === undefined ? undefined : processInfo(child.pid);
  return {
    exitCode: new Promise((resolve) => {
      child.once('exit', (code) => resolve(code ?? undefined)).once('error', () => resolve(undefined));
    }),
    async end() {
      if (root) await endFamily([root]);
      if (child.pid) send(-child.pid, 'SIGKILL');
      const tail = readFileSync(log).subarray(-TAIL_LETTERS).toString();
      return tail.trimEnd().split('\n').slice(-TAIL_LINES).join('\n');
    },
  };
}
