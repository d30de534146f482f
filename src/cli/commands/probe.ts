import type { Command } from 'commander';
import { roleNamed } from '../../auth/sign-in/credentials.js';
import { loadProject } from '../../project/load.js';
import { Probes, probeTicket } from '../../run/ticket/probe.js';
import { showRun } from '../run-command.js';

export function define(command: Command): void {
  command
    .argument('[role]', 'default: every role')
    .option('--quick', 'confirm the login with no model')
    .option('--json', 'print run.json on stdout')
    .action(async (named: string | undefined, options: { quick?: boolean; json?: boolean }) => {
      const project = await loadProject('.');
      const known = Object.keys(project.config.roles);
      if (named !== undefined) roleNamed({ project }, named);
      const roles = named !== undefined || known.length === 0 ? [named] : known;
      const how = options.quick ? 'quick' : 'agent';
      await showRun({
        command: 'probe',
        project,
        tickets: roles.map((role) => probeTicket(project.config, role)),
        settings: { recordings: 'ignore', verify: false, probe: how },
        output: options.json ? 'json' : 'summary',
        async work(runContext, writer) {
          const probes = new Probes(runContext, (result) => writer.add(result));
          for (const role of roles) await probes.passed(role, how);
          return undefined;
        },
      });
    });
}
