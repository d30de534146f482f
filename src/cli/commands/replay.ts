import type { Command } from 'commander';
import { fanOut } from '../../run/fanout.js';
import { conduct } from '../run/conduct.js';
import { selectPlan, selectsTickets, type SelectionOptions } from '../run/selection.js';

export function define(command: Command): void {
  selectsTickets(command).action(async (targets: string[], options: SelectionOptions) => {
    const { project, tickets } = await selectPlan(targets, options);
    const concurrency = options.concurrency ?? project.config.concurrency;
    await conduct({
      command: 'replay',
      project,
      tickets,
      settings: { recordings: 'only', verify: true, probe: 'quick' },
      output: options.json ? 'json' : 'summary',
      work: (rig, ledger) => fanOut(rig, ledger, tickets, { concurrency }),
    });
  });
}
