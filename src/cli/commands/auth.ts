import path from 'node:path';
import type { Command } from 'commander';
import { captureRoles } from '../../auth/capture.js';

import { UsageError } from '../../errors.js';
import { interruptible } from '../interruptible.js';
import { loadProject } from '../../project/load.js';

interface Options {
  headed?: boolean;
  json?: boolean;
}

export function define(command: Command): void {
  command
    .command('capture')
    .description('Sign in, confirm the login and save it under .qa/auth/')
    .argument('[role]', 'default: every role')
    .option('--headed', 'sign in by hand, in a browser window')
    .option('--json', 'print the result as JSON')
    .action((role: string | undefined, options: Options) => interruptible((signal) => capture(role, options, signal)));
}

async function capture(named: string | undefined, options: Options, signal: AbortSignal): Promise<void> {
  const project = await loadProject(process.cwd());
  const names = named === undefined ? Object.keys(project.config.roles) : [named];
  if (options.headed && names.length > 1)
    throw new UsageError('--headed signs in one role at a time.', `Name one of: ${names.join(', ')}.`);

  const roles = [];
  const how = { project, signal, byHand: options.headed, onNotice: (text: string) => console.error(text) };
  for await (const { role, file, shared } of captureRoles(names, how)) {
    roles.push({ role, storageState: path.relative(project.root, file), shared });
    if (!options.json) console.log(`${role}: signed in, ${path.relative('.', file)}`);
  }
  if (options.json) console.log(JSON.stringify({ roles }));
  else if (names.length === 0) console.log('.qa/config.yaml has no roles, so there is no login to capture.');
}
