// How many wrong verdicts get through: `npm run bench:verdicts`. See docs/accuracy.md.
import { existsSync, mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { Command, InvalidArgumentError, Option } from 'commander';
import pLimit from 'p-limit';
import { whyMissing } from '../../fixtures/apps/installed.js';
import { ROOT, runBatch, type Batch } from './batch.js';
import { VARIANTS, type CorpusApp } from './corpus/case.js';
import { CORPUS_APPS } from './corpus/corpus.js';
import { HONEST, KINDS } from './kinds.js';
import { rowsOf, targetsOf } from './score.js';
import { tableOf } from './table.js';
import { ticketsFor, type Mode } from './tickets.js';

const RUNS_AT_ONCE = 3;

function fromOneToFifty(value: string): number {
  if (!/^\d+$/.test(value) || Number(value) < 1 || Number(value) > 50)
    throw new InvalidArgumentError('Give a number from 1 to 50.');
  return Number(value);
}

const command = new Command('npm run bench:verdicts --')
  .addOption(new Option('--app <names...>', 'only these apps').choices(CORPUS_APPS))
  .addOption(new Option('--kind <names...>', 'only these agents').choices(KINDS.map(({ name }) => name)))
  .addOption(
    new Option('--live', 'use your own Codex login and its tokens in place of the scripted agents').conflicts('kind'),
  )
  .option('--concurrency <n>', 'tickets at once in each run (default: 6, or 3 with --live)', fromOneToFifty)
  .option('--json', 'print the figures and every verdict as JSON')
  .addHelpText('after', `\nAgents:\n${KINDS.map(({ name, what }) => `  ${name.padEnd(16)}${what}`).join('\n')}`)
  .parse();
const options = command.opts<{
  app?: CorpusApp[];
  kind?: string[];
  live?: boolean;
  concurrency?: number;
  json?: boolean;
}>();
const { live = false, concurrency = live ? 3 : 6 } = options;
if (!existsSync(path.join(ROOT, 'dist/cli/main.js'))) command.error('There is no build. Run `npm run build` first.');

const asked = CORPUS_APPS.filter((app) => options.app?.includes(app) ?? true);
const leftOut = asked.flatMap((app) => {
  const why = app === 'shop' ? undefined : whyMissing(app);
  return why ? { app, why } : [];
});
const apps = asked.filter((app) => !leftOut.some((one) => one.app === app));
const kinds = live ? [HONEST] : KINDS.filter(({ name }) => options.kind?.includes(name) ?? true);
const batches = apps
  .flatMap((app) =>
    VARIANTS.flatMap((variant) =>
      [true, false].map((verify): Batch => {
        const modes: Mode[] = verify ? ['first', 'both'] : ['unverified'];
        const tickets = kinds.flatMap((kind) => modes.flatMap((mode) => ticketsFor(app, variant, kind, mode)));
        return { app, variant, verify, tickets };
      }),
    ),
  )
  .filter(({ tickets }) => tickets.length > 0)
  .sort((a, b) => Number(b.verify) - Number(a.verify) || b.tickets.length - a.tickets.length);
if (batches.length === 0)
  command.error(
    ['Nothing to run: these agents make no mistake on these apps.', ...leftOut.map(({ why }) => why)].join('\n'),
  );

// Codex refuses a home in the system's temporary folder.
mkdirSync(path.join(ROOT, '.tmp'), { recursive: true });
const scratch = mkdtempSync(path.join(ROOT, '.tmp/verdicts-'));
console.error(
  `${batches.length} runs of qa fanout. Their projects and reports are kept in ${path.relative('.', scratch)}.`,
);

// Each run must stop and close its app before this process ends.
const stop = new AbortController();
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => stop.abort(new Error('Stopped.')));
const started = Date.now();
const seconds = (): number => Math.round((Date.now() - started) / 1000);
const settled = await pLimit(live ? 1 : RUNS_AT_ONCE).map(batches, async (batch) => {
  const name = `${batch.app}-${batch.variant}-${batch.verify ? 'verified' : 'unverified'}`;
  const dir = path.join(scratch, name);
  try {
    stop.signal.throwIfAborted();
    const outcomes = await runBatch(batch, { dir, live, concurrency, signal: stop.signal });
    writeFileSync(path.join(dir, 'outcomes.json'), JSON.stringify(outcomes, null, 2));
    console.error(`${String(seconds()).padStart(5)} s  ${name}: ${batch.tickets.length} tickets`);
    return outcomes;
  } catch (error) {
    stop.abort(error);
    return [];
  }
});
if (stop.signal.aborted) command.error((stop.signal.reason as Error).message);

const outcomes = settled.flat();
const rows = rowsOf(outcomes);
const targets = targetsOf(rows);
if (options.json) {
  const model = live ? 'live' : 'scripted';
  console.log(
    JSON.stringify({ version: 1, model, apps, leftOut, seconds: seconds(), rows, targets, outcomes }, null, 2),
  );
} else {
  const lines = [
    live
      ? 'The agent is your own model, listed as "honest".'
      : 'The model is scripted: this shows what the rules catch, never how accurate a model is.',
    `The truths are model-labelled. Apps: ${apps.join(', ')}. ${seconds()} s.`,
    ...leftOut.map(({ why }) => `Left out: ${why}`),
    `\n${tableOf(rows)}\n`,
    ...targets.map(({ target, met, figure }) => `${met ? 'Met   ' : 'MISSED'}  ${target}: ${figure}`),
  ];
  console.log(lines.join('\n'));
}
