import { createInterface } from 'node:readline/promises';
import type { Command } from 'commander';
import type { Ask, InitFlags } from '../../onboard/answers.js';
import type { InitResult } from '../../onboard/init.js';
import { interruptible } from '../interruptible.js';
import { skillFiles, writeNew } from '../../onboard/new-files.js';

interface Options extends InitFlags {
  skill?: boolean;
  json?: boolean;
  yes?: boolean;
}

export function define(command: Command): void {
  command
    .argument('[url]', 'the same as --url')
    .option('--url <url>', "the app's address, or that of its login page")
    .option('--item <reference>', 'a 1Password login item: op://vault/item')
    .option('--username <name>', 'op://…, env:NAME or plain text')
    .option('--password <reference>', 'op://… or env:NAME')
    .option('--otp <reference>', 'op://… or env:NAME, for a one-time code')
    .option('--public', 'the site has no login')
    .option('--role <name>', 'the name of the role', 'user')
    .option('--login-url <url>', 'the login page, if the first page does not lead to it')
    .option('--signed-in-url <url>', 'a protected page (default: where the login ends)')
    .option('--signed-in-text <text>', 'what only a signed-in user sees there (default: found by comparing)')
    .option('--signed-in-selector <selector>', 'the same, as a selector')
    .option('--basic-auth-username <name>', 'for a site behind HTTP basic auth')
    .option('--basic-auth-password <reference>', 'op://… or env:NAME')
    .option('--insecure-host <hosts...>', 'hosts that may get credentials over HTTP or a bad certificate')
    .option('--skill', 'install the skill that teaches Claude Code and Codex `qa agent`; alone, nothing else')
    .option('-y, --yes', 'ask nothing; proposed guard rules stay comments')
    .option('--json', 'print the result as JSON, and ask nothing')
    .action((url: string | undefined, options: Options) =>
      interruptible((signal) => run({ ...options, url: options.url ?? url }, signal)),
    );
}

async function run(options: Options, signal: AbortSignal): Promise<void> {
  const root = process.cwd();
  const onlySkill = options.skill && !options.url && !options.item;
  let result: InitResult = { created: [], kept: [], proposals: [], notes: [] };
  if (!onlySkill) {
    const { init } = await import('../../onboard/init.js');
    const ask = process.stdin.isTTY && !options.json && !options.yes ? askAtTerminal(signal) : undefined;
    result = await init({ root, flags: options, signal, ask, say: (text) => console.error(text) });
  }
  if (options.skill) {
    const { created, kept } = await writeNew(root, await skillFiles());
    result.created.push(...created);
    result.kept.push(...kept);
  }

  if (options.json) return console.log(JSON.stringify(result));
  for (const file of result.created) console.log(`Wrote ${file}`);
  for (const file of result.kept) console.log(`Kept  ${file}, which was there`);
  for (const note of result.notes) console.log(`\n${note}`);
  if (!onlySkill) console.log('\nNext: `qa doctor` checks the rest, and `qa fanout` runs the tickets.');
}

/** The terminal is held only during a question, so that Ctrl-C is an ordinary signal in between. */
function askAtTerminal(signal: AbortSignal): Ask {
  return async (question) => {
    const terminal = createInterface({ input: process.stdin, output: process.stderr });
    const interrupt = (): void => void process.emit('SIGINT', 'SIGINT');
    terminal.once('close', interrupt);
    try {
      return await terminal.question(question, { signal });
    } finally {
      terminal.off('close', interrupt).close();
    }
  };
}
