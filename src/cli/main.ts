#!/usr/bin/env node
import { createRequire } from 'node:module';
import { Command } from 'commander';
import { EnvironmentError } from '../errors.js';
import { COMMANDS } from './catalog.js';
import { reportFailure } from './failure.js';

const { version } = createRequire(import.meta.url)('../../package.json') as { version: string };
const program = new Command('qa')
  .description('Browser QA by Codex agents, with verdicts that prove themselves')
  .version(version)
  .enablePositionalOptions()
  .addHelpText('after', '\nTo start: qa init, then qa fanout, then qa ui. `qa <command> --help` lists its options.')
  .showHelpAfterError('(--help shows the usage)');

const [first, second] = process.argv.slice(2);
const wanted = first === 'help' ? second : first;

// Whoever read the output, such as `head`, has gone. The command still ends in good order.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});

try {
  if (process.platform === 'win32')
    throw new EnvironmentError(
      'qa does not run on native Windows.',
      'Use WSL: run `wsl --install`, then install Node and qa-fanout inside it.',
    );
  for (const [name, [summary, load]] of Object.entries(COMMANDS)) {
    const command = program.command(name).summary(summary).description(summary);
    // Only the command in use is loaded: `qa agent status` must not pay for Playwright.
    if (name === wanted) (await load()).define(command);
  }
  await program.parseAsync();
} catch (error) {
  process.exitCode = reportFailure(error);
}
// Playwright MCP leaves timers behind, and BullMQ retries for ever while Redis is away. Neither may hold the process.
await Promise.all(
  [process.stdout, process.stderr].map((stream) => new Promise((flushed) => stream.write('', flushed))),
);
process.exit();
