// How recordings fare when a site changes: `npm run bench:upkeep`. See docs/recordings.md.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { Command, Option } from 'commander';
import type { Entry } from '../../src/proof/recording/entry.js';
import { markdownTable } from '../table.js';
import { BenchBrowser } from './browser.js';
import { redmineScenario } from './redmine.js';
import type { Scenario } from './scenario.js';
import { shopScenario } from './shop.js';

const APPS = { shop: shopScenario, redmine: redmineScenario };
type App = keyof typeof APPS;

interface Row {
  app: App;
  change: string;
  isDefect: boolean;
  replayed: number;
  falseFails: number;
  needAgent: number;
  /** Of the criteria that a defect makes false. */
  caught: number;
  missed: number;
}

const options = new Command('npm run bench:upkeep --')
  .addOption(new Option('--app <names...>', 'only these apps').choices(Object.keys(APPS)))
  .option('--change <names...>', 'only these changes')
  .parse()
  .opts<{ app?: App[]; change?: string[] }>();

async function measure(browser: BenchBrowser, app: App, scenario: Scenario): Promise<Row[]> {
  const recordings = new Map<string, Entry[]>();
  for (const ticket of scenario.tickets) recordings.set(ticket.id, await browser.record(scenario, ticket));
  if (browser.problems.length > 0) throw new Error(browser.problems.join('\n'));
  const rows: Row[] = [];
  for (const change of scenario.changes.filter(({ name }) => options.change?.includes(name) ?? true)) {
    await scenario.reset();
    await change.apply?.();
    const row = {
      app,
      change: change.name,
      isDefect: Boolean(change.breaks),
      replayed: 0,
      falseFails: 0,
      needAgent: 0,
      caught: 0,
      missed: 0,
    };
    for (const ticket of scenario.tickets.filter(({ id }) => change.tickets.includes(id))) {
      const outcomes = await browser.replay(scenario, ticket, recordings.get(ticket.id)!, change);
      for (const [index, { outcome, detail }] of outcomes.entries()) {
        const name = `${ticket.id}.${index + 1}`;
        const isFalse = change.breaks?.includes(name) ?? false;
        row.replayed++;
        if (outcome === 'fail') row[isFalse ? 'caught' : 'falseFails']++;
        else if (outcome !== 'pass') row.needAgent++;
        else if (isFalse) row.missed++;
        if (outcome !== 'pass' || isFalse) console.error(`${app}, ${change.name}: ${name} ${outcome}. ${detail}`);
      }
    }
    rows.push(row);
  }
  return rows;
}

const folder = mkdtempSync(path.join(tmpdir(), 'qa-upkeep-'));
const browser = new BenchBrowser(folder);
const rows: Row[] = [];
let recorded = 0;
try {
  for (const app of options.app ?? (Object.keys(APPS) as App[])) {
    const scenario = await APPS[app]();
    recorded += scenario.tickets.flatMap(({ criteria }) => criteria).length;
    rows.push(...(await measure(browser, app, scenario).finally(() => scenario.close())));
  }
} finally {
  await browser.close();
  rmSync(folder, { recursive: true, force: true });
}

const sum = (some: Row[], key: 'replayed' | 'falseFails' | 'needAgent'): number =>
  some.reduce((total, row) => total + row[key], 0);
const [harmless, defects] = [rows.filter((row) => !row.isDefect), rows.filter((row) => row.isDefect)];
const missed = defects.filter((row) => row.missed > 0 || row.caught === 0).length;
const share = sum(harmless, 'needAgent') / Math.max(1, sum(harmless, 'replayed'));
const targets: [boolean, string][] = [
  [
    sum(rows, 'falseFails') === 0,
    `No false fail: ${sum(rows, 'falseFails')} in ${sum(rows, 'replayed')} replayed criteria`,
  ],
  [missed === 0, `No missed defect: ${missed} of ${defects.length}`],
  [
    share <= 0.05,
    `At most 5% need an agent after a harmless change: ${sum(harmless, 'needAgent')} of ${sum(harmless, 'replayed')}, ${(share * 100).toFixed(1)}%`,
  ],
];
const body = rows.map((row) => [
  row.app,
  row.change,
  row.isDefect ? 'defect' : 'harmless',
  ...[row.replayed, row.caught, row.missed, row.falseFails, row.needAgent].map(String),
]);
console.log(
  `${recorded} recorded criteria, ${harmless.length} harmless changes, ${defects.length} defects. The agent is a script.\n`,
);
console.log(
  markdownTable(['App', 'Change', 'Sort', 'Replayed', 'True fails', 'Missed', 'False fails', 'Need an agent'], body),
);
console.log(['', ...targets.map(([met, text]) => `${met ? 'Met   ' : 'MISSED'}  ${text}`)].join('\n'));
process.exitCode = targets.every(([met]) => met) ? 0 : 1;
