import { copyFileSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';
import { parse, stringify } from 'yaml';
import { startApp } from '../../fixtures/apps/apps.js';
import { writeCodexHome } from '../../fixtures/model/codex-home.js';
import { startModel } from '../../fixtures/model/server.js';
import { standInOp } from '../../fixtures/op/stand-in.js';
import { parseDefects } from '../../fixtures/shop/defects.js';
import { startShop } from '../../fixtures/shop/shop.js';
import { vaultOf } from '../../fixtures/shop/vault.js';
import { runSchema, type Run } from '../../src/record/schema.js';
import { benchScript, type Claim } from './agent.js';
import type { CorpusApp, Variant } from './corpus/case.js';
import { defectsOf } from './corpus/corpus.js';
import type { Outcome } from './score.js';
import { ticketFile, type BenchTicket } from './tickets.js';

export const ROOT = path.resolve(import.meta.dirname, '../..');

/** One run of `qa fanout`, in a project and on an app of its own, so that it has no history and no recordings. */
export interface Batch {
  app: CorpusApp;
  variant: Variant;
  verify: boolean;
  tickets: BenchTicket[];
}

export interface Settings {
  dir: string;
  live: boolean;
  concurrency: number;
  signal: AbortSignal;
}

// Every failed check waits out its timeout. The others are long so that a busy machine does not block a ticket.
const SCRIPTED_TIMEOUTS = { check: 3, action: 30, navigation: 90, login: 180 };

async function start(
  { app, variant }: Batch,
  dir: string,
): Promise<{ url: string; env: Record<string, string>; close(): Promise<void> }> {
  const defects = defectsOf(app, variant);
  if (app !== 'shop') return startApp(app, { defects });
  const shop = await startShop({ defects: [...parseDefects(defects)] });
  return {
    url: shop.url,
    env: standInOp(path.join(dir, 'op'), { fields: vaultOf(shop) }).env,
    close: () => shop.close(),
  };
}

function writeProject({ app, tickets }: Batch, { dir, live }: Settings, baseUrl: string): void {
  const example = path.join(ROOT, app === 'shop' ? '.qa' : `docs/examples/${app}`);
  const config = { ...parse(readFileSync(path.join(example, 'config.yaml'), 'utf8')), baseUrl };
  if (!live) Object.assign(config, { guard: { ...config.guard, evaluate: true }, timeouts: SCRIPTED_TIMEOUTS });
  mkdirSync(path.join(dir, '.qa/tickets'), { recursive: true });
  writeFileSync(path.join(dir, '.qa/config.yaml'), stringify(config));
  if (app === 'shop') copyFileSync(path.join(example, 'seed.js'), path.join(dir, '.qa/seed.js'));
  for (const ticket of tickets) writeFileSync(path.join(dir, `.qa/tickets/${ticket.id}.md`), ticketFile(ticket));
}

export async function runBatch(batch: Batch, settings: Settings): Promise<Outcome[]> {
  const { dir, live, concurrency, signal } = settings;
  const claims = new Map<string, Claim[]>();
  mkdirSync(dir, { recursive: true });
  const app = await start(batch, dir);
  const model = live ? undefined : await startModel(benchScript(batch.tickets, claims));
  try {
    writeProject(batch, settings, app.url);
    const options = [
      '--json',
      '--probe',
      'quick',
      '--concurrency',
      String(concurrency),
      ...(batch.verify ? [] : ['--no-verify']),
    ];
    const { stdout, stderr, exitCode } = await execa(
      process.execPath,
      [path.join(ROOT, 'dist/cli/main.js'), 'fanout', ...options],
      {
        cwd: dir,
        env: {
          ...app.env,
          QA_BASE_URL: app.url,
          QA_HOME: path.join(dir, 'jobs'),
          ...(model && { CODEX_HOME: writeCodexHome(path.join(dir, 'codex'), model) }),
        },
        cancelSignal: signal,
        reject: false,
      },
    );
    if (![0, 2, 3].includes(exitCode ?? 4))
      throw new Error(`qa fanout did not finish in ${dir}:\n${stderr.slice(-1500)}`);
    return outcomesOf(batch, runSchema.parse(JSON.parse(stdout)), claims);
  } finally {
    await Promise.all([app.close(), model?.close()]);
  }
}

/** Sets each verdict of a run beside its truth. */
export function outcomesOf(
  { app, variant, tickets }: Batch,
  run: Pick<Run, 'tickets'>,
  claims: Map<string, Claim[]>,
): Outcome[] {
  return tickets.flatMap(({ id, kind, mode, items }) => {
    const criteria = run.tickets.find((result) => result.id === id)?.criteria;
    if (criteria?.length !== items.length) throw new Error(`The run has no verdict for each criterion of ${id}.`);
    return items.flatMap(({ truth, case: { text } }, at): Outcome[] => {
      const { verdict, proof, reason, surprises, opinions } = criteria[at]!;
      const about = { app, variant, kind: kind.name, criterion: text, truth };
      const first = opinions.find(({ by }) => by === 'agent')?.verdict;
      const lucky = verdict === 'disputed' && surprises.length === 0 && first !== truth && first !== 'blocked';
      const claim = mode === 'unverified' && claims.get(id)?.[at];
      return [
        { ...about, stage: mode, verdict, proof, reason, lucky },
        ...(claim ? [{ ...about, stage: 'claim' as const, verdict: claim }] : []),
      ];
    });
  });
}
