import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { hookVariables } from '../../proof/text/hook-variables.js';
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
  const given = hookVariables(variables);
  const child = spawn(command, {
    shell: true,
    detached: true,
    cwd: root,
    stdio: ['ignore', 'pipe', 'inherit'],
    env: { ...process.env, ...env, ...given.env },
  });
  const stdout = text(child.stdout);
  const timer = setTimeout(() => process.kill(-child.pid!, 'SIGKILL'), seconds * 1000);
  const [code] = (await once(child, 'close').finally(() => {
    clearTimeout(timer);
    given.remove();
  })) as [number | null];
  if (code === 0) return variablesIn(await stdout);
  throw new Error(`\`${command}\` ${code === null ? `did not end within ${seconds} s` : `exited with ${code}`}.`);
}
