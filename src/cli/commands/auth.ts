import path from 'node:path';
import type { Command } from 'commander';
import { Logins } from '../../auth/logins.js';
import { SharedBrowser } from '../../browser/shared-browser.js';
import { UsageError } from '../../errors.js';
import { interruptible } from '../../onboard/interruptible.js';
import { loadProject } from '../../project/load.js';
import { Redactor } from '../../redact/redactor.js';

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

  const redactor = new Redactor();
  const [browser, headed] = [new SharedBrowser({ redactor }), new SharedBrowser({ redactor, headed: true })];
  const logins = new Logins({ project, browser, redactor, signal, onNotice: (text) => console.error(text) });
  const roles = [];
  try {
    for (const role of names) {
      await (options.headed ? logins.captureByHand(role, headed) : logins.capture(role));
      const { file, shared } = logins.describe(role);
      roles.push({ role, storageState: path.relative(project.root, file), shared });
      if (!options.json) console.log(`${role}: signed in, ${path.relative('.', file)}`);
    }
  } finally {
    await logins.close();
    await Promise.all([browser.close(), headed.close()]);
  }
  if (options.json) console.log(JSON.stringify({ roles }));
  else if (names.length === 0) console.log('.qa/config.yaml has no roles, so there is no login to capture.');
}
