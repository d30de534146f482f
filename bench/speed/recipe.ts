// What people do without qa-fanout: one `codex exec`, one Playwright MCP process and one browser for each ticket.
import { randomUUID } from 'node:crypto';
import { mkdirSync } from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';
import pLimit from 'p-limit';
import { findBrowser } from '../../src/browser/chromium/find.js';
import { loadPlan } from '../../src/project/load.js';
import type { Ticket } from '../../src/project/tickets/ticket.js';
import { variablesIn } from '../../src/proof/text/variables.js';
import { OwnersLine } from '../../src/run/scheduling/owns.js';
import { ROOT, type Site } from './site.js';
import type { StockTask } from './stock-agent.js';

const RULES = `Test this ticket in the browser, which is already signed in. Never sign in or out, and change only what the ticket says.
Measure instead of eyeballing. Save a screenshot for each criterion, and answer with a verdict for each as JSON.`;

export interface RecipeOptions {
  concurrency: number;
  env: Record<string, string>;
  /** Filled as tickets start, for the scripted model to read. */
  tasks: Map<string, StockTask>;
}

export async function runRecipe(site: Site, { concurrency, env, tasks }: RecipeOptions): Promise<void> {
  const { project, tickets } = await loadPlan(site.dir, { targets: [] });
  const stateOf = (role = ''): string => path.join(site.dir, `${role}.json`);
  const browser = findBrowser();
  const logins = [...new Set(tickets.map(({ role = '' }) => role))].map((role) => ({
    ...site.accounts[role],
    url: new URL(project.config.roles[role]?.login?.url ?? '/', site.url).href,
    file: stateOf(role),
  }));
  await execa(process.execPath, [path.join(import.meta.dirname, 'recipe-login.js')], {
    input: JSON.stringify({ browser, logins }),
  });

  async function test(ticket: Ticket): Promise<void> {
    const dir = path.join(env.QA_HOME!, 'stock', ticket.id);
    mkdirSync(dir, { recursive: true });
    const variables = { unique: randomUUID().slice(0, 8) };
    const hook = async (command?: string): Promise<void> => {
      if (!command) return;
      const given = {
        QA_BASE_URL: site.url,
        QA_STORAGE_STATE: stateOf(ticket.role),
        QA_VARIABLES: JSON.stringify(variables),
      };
      const { stdout } = await execa(command, { shell: true, cwd: site.dir, env: { ...env, ...given } });
      Object.assign(variables, variablesIn(stdout));
    };
    await hook(ticket.setup);
    const url = new URL(ticket.url ?? '/', site.url).href;
    tasks.set(ticket.id, { plan: site.playbook[ticket.id.replace(/-copy\d+$/, '')]!, url, variables, dir });

    const server = [
      path.join(ROOT, 'node_modules/@playwright/mcp/cli.js'),
      ...['--headless', '--isolated', '--no-sandbox', '--executable-path', browser],
      ...['--storage-state', stateOf(ticket.role), '--output-dir', dir],
    ];
    const config = [
      `model="${project.config.agent.model}"`,
      `model_reasoning_effort="${project.config.agent.effort}"`,
      `mcp_servers.browser.command=${JSON.stringify(process.execPath)}`,
      `mcp_servers.browser.args=${JSON.stringify(server)}`,
      'mcp_servers.browser.required=true',
      'mcp_servers.browser.startup_timeout_sec=120',
      'mcp_servers.browser.default_tools_approval_mode="approve"',
      // Spares the model a request to look the tools up.
      'mcp_servers.browser.omit_tools_from=["deferred"]',
    ];
    const criteria = ticket.criteria.map((text) => `- ${text}`).join('\n');
    await execa(
      path.join(ROOT, 'node_modules/.bin/codex'),
      ['exec', '--json', '--skip-git-repo-check', ...config.flatMap((pair) => ['-c', pair]), '-'],
      {
        cwd: dir,
        env,
        input: `${RULES}\n\nTicket ${ticket.id}: ${ticket.title}\n${url}\n${ticket.description}\n${criteria}`,
      },
    );
    await hook(ticket.teardown);
  }
  const [pool, line] = [pLimit(concurrency), new OwnersLine()];
  const tests = tickets.map((ticket) => line.join(ticket.owns, () => pool(() => test(ticket))));
  // No job may still be writing when a failure has their folder removed.
  await Promise.allSettled(tests);
  await Promise.all(tests);
}
