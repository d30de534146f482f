import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { execa } from 'execa';
import { writeCodexHome } from '../../fixtures/model/codex-home.js';
import { qaScript } from '../../fixtures/model/qa/tester.js';
import { startModel, type Script } from '../../fixtures/model/server.js';
import { runSchema } from '../../src/record/schema.js';
import { costOf, type Cost } from './meter.js';
import { runRecipe } from './recipe.js';
import { QA, type Site } from './site.js';
import { stockScript, type StockTask } from './stock-agent.js';
import { assertNoTimeout, TELL_TIMEOUTS } from './timeouts.js';

export interface Conditions {
  concurrency: number;
  /** How long the model takes over each answer. */
  delayMs?: number;
  memory?: boolean;
}

export interface Sample extends Cost {
  kilobytes: number;
  requests: number;
}

async function withModel(
  site: Site,
  script: Script,
  { delayMs, memory }: Conditions,
  work: (env: Record<string, string>) => Promise<unknown>,
): Promise<Sample> {
  const model = await startModel(script, { delayMs });
  // Both contenders' jobs work outside any repository, as a user's store is. Inside one, each job runs git 30 times.
  const QA_HOME = mkdtempSync(path.join(tmpdir(), 'qa-speed-'));
  try {
    const CODEX_HOME = writeCodexHome(path.join(site.dir, 'codex'), model);
    const env = { ...site.env, CODEX_HOME, QA_HOME };
    // A home that has been used before, as a user's has: the first start builds Codex's databases.
    await execa(path.resolve(QA, '../../../node_modules/.bin/codex'), ['app-server'], {
      env,
      input: '',
      reject: false,
    });
    const cost = await costOf(() => work(env), { memory });
    const kilobytes = model.requests.reduce((sum, { bytes }) => sum + bytes, 0) / 1000;
    return { ...cost, kilobytes, requests: model.requests.length };
  } finally {
    await model.close();
    rmSync(QA_HOME, { recursive: true, force: true, maxRetries: 3 });
  }
}

export function baseline(site: Site, conditions: Conditions): Promise<Sample> {
  const tasks = new Map<string, StockTask>();
  const { concurrency } = conditions;
  return withModel(site, stockScript(tasks), conditions, (env) => runRecipe(site, { concurrency, env, tasks }));
}

/** Runs `qa fanout`. A fast run with a wrong verdict is no result, so that throws. */
export function product(site: Site, conditions: Conditions, flags: string[] = []): Promise<Sample> {
  return withModel(site, qaScript(site.playbook), conditions, async (env) => {
    const args = [QA, 'fanout', '--json', '--concurrency', String(conditions.concurrency), ...flags];
    const { stdout, stderr } = await execa(process.execPath, args, {
      cwd: site.dir,
      env: { ...env, ...TELL_TIMEOUTS },
      reject: false,
    });
    const { planned, tickets } = runSchema.safeParse(JSON.parse(stdout || '{}')).data ?? { planned: [], tickets: [] };
    const right = tickets.filter(
      ({ id, verdict }) => verdict === (site.playbook[id.replace(/-copy\d+$/, '')]?.blocked ? 'blocked' : 'pass'),
    );
    if (right.length === 0 || right.length < planned.length)
      throw new Error(`Only ${right.length} of ${planned.length} verdicts are right:\n${stderr.slice(-3000)}`);
    // A crowd is meant to overload the machine.
    if (conditions.concurrency <= 5) assertNoTimeout(stderr);
  });
}
