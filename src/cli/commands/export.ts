import path from 'node:path';
import type { Command } from 'commander';
import { UsageError } from '../../errors.js';
import { loadPlan } from '../../project/load.js';
import { escapeControls } from '../../project/input/problem.js';
import { count } from '../../report/words.js';
import { exportSpecs } from '../../export/export.js';

export function define(command: Command): void {
  command
    .argument('[tickets...]', 'files, folders or ids (default: .qa/tickets/)')
    .option('--out <dir>', 'where to write the specs (default: .qa/export)')
    .option('--json', 'print the result as JSON')
    .action(async (targets: string[], options: { out?: string; json?: boolean }) => {
      const plan = await loadPlan(process.cwd(), { targets });
      const out = options.out ? path.resolve(options.out) : path.join(plan.project.root, '.qa', 'export');
      const result = await exportSpecs(plan, out, targets.length === 0);
      for (const note of plan.notes) console.error(note);
      for (const { ticket, reason } of result.skipped) console.error(escapeControls(`Skipped ${ticket}: ${reason}.`));
      for (const file of result.removed) console.error(escapeControls(`Removed ${file}, which was out of date.`));
      if (result.specs.length === 0) {
        throw new UsageError(
          'No ticket could be exported.',
          'Run `qa fanout` first: it records the tickets that it proves.',
        );
      }
      if (options.json) return console.log(JSON.stringify(result));
      const folder = path.relative('.', out) || '.';
      console.log(
        escapeControls(
          `Wrote ${count(result.specs.length, 'spec')} to ${folder}. They have none of the guards of a run.`,
        ),
      );
      if (result.packages.length > 0) console.log(`Their checks need: npm install -D ${result.packages.join(' ')}`);
      if (result.variables.length > 0) console.log(`Set ${result.variables.join(', ')} first.`);
      console.log(
        escapeControls(
          `With @playwright/test installed: npx playwright test -c ${/^[\w./-]+$/.test(folder) ? folder : `'${folder.replaceAll("'", "'\\''")}'`}`,
        ),
      );
    });
}
