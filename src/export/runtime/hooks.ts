import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { variablesIn, type Variables } from '../../proof/text/variables.js';

export interface HookPlace {
  root: string;
  env: Record<string, string | undefined>;
  seconds: number;
}

/** Runs a ticket's setup or teardown, and gives the variables that it printed. */
export async function runHook(
  command: string,
  variables: Variables,
  { root, env, seconds }: HookPlace,
): Promise<Variables> {
  const child = spawn(command, {
    shell: true,
    detached: true,
    cwd: root,
    stdio: ['ignore', 'pipe', 'inherit'],
    env: { ...process.env, ...env, QA_VARIABLES: JSON.stringify(variables) },
  });
  const stdout = text(child.stdout);
  const timer = setTimeout(() => process.kill(-child.pid!, 'SIGKILL'), seconds * 1000);
  const [code] = (await once(child, 'close').finally(() => clearTimeout(timer))) as [number | null];
  if (code === 0) return variablesIn(await stdout);
  throw new Error(`\`${command}\` ${code === null ? `did not end within ${seconds} s` : `exited with ${code}`}.`);
}
