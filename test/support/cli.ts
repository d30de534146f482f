import path from 'node:path';
import { execa } from 'execa';
import { REPO } from './scratch.js';

export const QA = path.join(REPO, 'dist/cli/main.js');

/** Runs the built command as a user would. Never throws: tests look at `exitCode`. */
export function qa(
  args: string[],
  options: { cwd?: string; env?: Record<string, string | undefined>; input?: string } = {},
) {
  return execa(process.execPath, [QA, ...args], {
    reject: false,
    ...(options.input === undefined && { stdin: 'ignore' }),
    ...options,
    // Node reads extra certificates at each start, and no test leaves this machine.
    env: { NO_COLOR: '1', NODE_EXTRA_CA_CERTS: undefined, GITHUB_STEP_SUMMARY: undefined, ...options.env },
  });
}
