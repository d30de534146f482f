import type { Command } from 'commander';

type Load = () => Promise<{ define: (command: Command) => void }>;

/** Every command, in the order that help lists them. */
export const COMMANDS: Record<string, [summary: string, load: Load]> = {
  init: ['Set up .qa/ for an app', () => import('./commands/init.js')],
  doctor: ['Check the browser, Codex, 1Password, the config and the app', () => import('./commands/doctor.js')],
  pull: ['Write issues from GitHub or Jira as tickets', () => import('./commands/pull.js')],
  tickets: ['Show how tickets were read', () => import('./commands/tickets.js')],
  auth: ['Sign in and save the login of a role', () => import('./commands/auth.js')],
  probe: ['Try the logins, and test no ticket', () => import('./commands/probe.js')],
  fanout: ['Test tickets with agents, and write a report', () => import('./commands/fanout.js')],
  replay: ['Test tickets from their recordings, with no model', () => import('./commands/replay.js')],
  report: ["Open a run's report", () => import('./commands/report.js')],
  ui: ['Review verdicts, past runs and jobs in the browser', () => import('./commands/ui.js')],
  publish: ["Comment a run's results on a pull request or on its issues", () => import('./commands/publish.js')],
  recheck: ["Replay a ticket's checks, to see if a verdict still holds", () => import('./commands/recheck.js')],
  review: ['Confirm or overturn a verdict', () => import('./commands/review.js')],
  export: ['Write recordings as Playwright specs', () => import('./commands/export.js')],
  mcp: ['Let an MCP client, such as Claude Code, test the tickets', () => import('./commands/mcp.js')],
  merge: ['Make one run from the runs of shards', () => import('./commands/merge.js')],
  worker: ['Take tickets from a Redis queue', () => import('./commands/worker.js')],
  clean: ['Remove old runs', () => import('./commands/clean.js')],
  agent: ['Run and supervise Codex jobs in the background', () => import('./commands/agent.js')],
  team: ['Run coding jobs in waves, or implement, review and fix', () => import('./commands/team.js')],
};
