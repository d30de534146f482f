import { existsSync, readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { onTestFinished } from 'vitest';
import { parse, stringify } from 'yaml';
import { qaScript, type Playbook } from '../../fixtures/model/qa/tester.js';
import { startShop, type ShopOptions } from '../../fixtures/shop/shop.js';
import { vaultOf } from '../../fixtures/shop/vault.js';
import type { Run } from '../../src/record/schema.js';
import { qa } from './cli.js';
import { scriptedCodex } from './codex.js';
import { startOp } from './op.js';
import { REPO, scratch } from './scratch.js';

const sample = (file: string) => readFileSync(path.join(REPO, '.qa', file), 'utf8');

export function ticket(criteria: string[], settings: object = {}) {
  return `---\n${stringify(settings)}---\n# A ticket\n\n## Acceptance criteria\n${criteria.map((text) => `- ${text}\n`).join('')}`;
}

/** Tickets of the sample project, by id. */
export function sampleTickets(...ids: string[]) {
  return Object.fromEntries(ids.map((id) => [id, sample(`tickets/${id}.md`)]));
}

interface Scenario {
  tickets: Record<string, string>;
  playbook: Playbook;
  shop?: ShopOptions;
  /** Laid over the sample project's config. */
  config?: Record<string, any>;
  files?: Record<string, string>;
}

/** The sample shop, a project for it, the stand-in `op` and a scripted model, for one test. */
export async function shopProject({ tickets, playbook, shop: options, config = {}, files }: Scenario) {
  const shop = await startShop(options);
  onTestFinished(() => shop.close());
  const root = scratch({
    '.qa/config.yaml': stringify({
      ...parse(sample('config.yaml')),
      baseUrl: shop.url,
      ...config,
      timeouts: { check: 2, ...config.timeouts },
    }),
    '.qa/seed.js': sample('seed.js'),
    ...Object.fromEntries(Object.entries(tickets).map(([id, text]) => [`.qa/tickets/${id}.md`, text])),
    ...files,
  });
  const op = startOp(vaultOf(shop));
  const codex = await scriptedCodex(qaScript(playbook));
  const env: Record<string, string> = { ...op.env, ...codex.env };
  const start = (...args: string[]) => qa(args, { cwd: root, env });
  return {
    shop,
    root,
    op,
    env,
    model: codex.model,
    start,
    read: (file: string) => readFileSync(path.resolve(root, file), 'utf8'),
    has: (file: string) => existsSync(path.resolve(root, file)),
    list: (folder: string) => readdirSync(path.resolve(root, folder)),
    /** Runs a command with --json. */
    async run(...args: string[]) {
      return outcomeOf(await start(...args, '--json'));
    },
  };
}

export function outcomeOf({ exitCode, stdout, stderr }: { exitCode?: number; stdout: string; stderr: string }) {
  const run = JSON.parse(stdout) as Run;
  if (!run.tickets) throw new Error(`There was no run: ${stderr}`);
  return {
    exitCode,
    stderr,
    run,
    byId: Object.fromEntries(run.tickets.map((result) => [result.id, result])),
    /** Such as `{ 'SHOP-4': 'fail/replayed pass/replayed' }`. */
    verdicts: Object.fromEntries(
      run.tickets.map(({ id, criteria }) => [
        id,
        criteria.map(({ verdict, proof }) => `${verdict}/${proof}`).join(' '),
      ]),
    ),
  };
}
