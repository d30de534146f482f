import type { Command } from 'commander';
import pc from 'picocolors';
import type { Diagnosis } from '../../onboard/checkup.js';
import { doctor } from '../../onboard/doctor.js';
import { interruptible } from '../interruptible.js';

const MARKS = { ok: pc.green('ok  '), warning: pc.yellow('warn'), failed: pc.red('FAIL'), skipped: pc.dim('skip') };
const NAME_WIDTH = 15;

export function define(command: Command): void {
  command.option('--json', 'print the checks as JSON').action((options: { json?: boolean }) =>
    interruptible(async (signal) => {
      const checks = await doctor(process.cwd(), signal, options.json ? () => {} : print);
      const failed = checks.filter(({ status }) => status === 'failed');
      process.exitCode = Math.max(0, ...failed.map(({ exitCode }) => exitCode ?? 0));
      if (options.json) console.log(JSON.stringify({ ok: failed.length === 0, checks }));
      else if (failed.length > 0) console.log(`\nTo fix: ${failed.map(({ name }) => name).join(', ')}.`);
      else console.log('\nReady. `qa probe --quick` tries the logins, and `qa fanout` runs the tickets.');
    }),
  );
}

function print({ name, status, detail, remedy }: Diagnosis): void {
  const text = remedy ? `${detail}\n${remedy}` : detail;
  console.log(
    `${MARKS[status]}  ${name.padEnd(NAME_WIDTH)}${text.replaceAll('\n', `\n${' '.repeat(6 + NAME_WIDTH)}`)}`,
  );
}
