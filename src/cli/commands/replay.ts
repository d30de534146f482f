import type { Command } from 'commander';
import { fanOut } from '../../run/scheduling/fanout.js';
import { showRun } from '../run-command.js';
import { selectPlan, selectsTickets, type SelectionOptions } from '../selection.js';

export function define(command: Command): void {
  selectsTickets(command).action(async (targets: string[], options: SelectionOptions) => {
    const { project, tickets } = await selectPlan(targets, options);
    const concurrency = options.concurrency ?? project.config.concurrency;
    await showRun({
      command: 'replay',
      project,
      tickets,
      settings: { recordings: 'only', verify: true, probe: 'quick' },
      output: options.json ? 'json' : 'summary',
      work: (runContext, writer) => fanOut(runContext, writer, tickets, { concurrency }),
    });
  });
}
