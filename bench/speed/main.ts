// The product beside the stock recipe: `npm run bench`. See docs/performance.md.
import { availableParallelism, cpus, totalmem } from 'node:os';
import { Command, Option } from 'commander';
import { whyMissing } from '../../fixtures/apps/installed.js';
import { positiveInteger } from '../../src/cli/selection.js';
import { median } from '../median.js';
import { markdownTable } from '../table.js';
import { MEASURES, type Figure } from './measures.js';

type Name = keyof typeof MEASURES;
const NAMES = Object.keys(MEASURES) as Name[];

const command = new Command('npm run bench --')
  .addOption(new Option('--only <measures...>', 'only these').choices(NAMES).default(NAMES, 'all'))
  .option('--runs <n>', 'how many runs each median is of', positiveInteger, 3)
  .option('--json', 'print the figures, with every run, as JSON')
  .parse();
const { only, runs, json } = command.opts<{ only: Name[]; runs: number; json?: boolean }>();
if (process.platform !== 'linux') command.error('The benchmark reads memory from /proc, so it needs Linux.');

const samples = new Map<string, Figure[]>();
for (const name of only) {
  const missing = name === 'gitea' && whyMissing('gitea');
  if (missing) console.error(`Left out: ${missing}`);
  for (let run = 1; run <= runs && !missing; run++) {
    console.error(`${name}: run ${run} of ${runs}`);
    for (const figure of await MEASURES[name]())
      samples.set(figure.name, [...(samples.get(figure.name) ?? []), figure]);
  }
}

const results = [...samples.values()].map((each) => {
  const { name, unit, atMost } = each[0]!;
  const ours = median(each.map((figure) => figure.ours));
  const theirs = each[0]?.theirs === undefined ? undefined : median(each.map((figure) => figure.theirs ?? NaN));
  const ratio = theirs && ours / theirs;
  const all = each.map((figure) => ({ ours: figure.ours, theirs: figure.theirs }));
  return { name, unit, ours, theirs, ratio, atMost, met: (ratio ?? ours) <= atMost, runs: all };
});
const machine = `${availableParallelism()} cores of ${cpus()[0]?.model}, ${Math.round(totalmem() / 2 ** 30)} GiB, Node ${process.version}`;

if (json) console.log(JSON.stringify({ version: 1, machine, results }, null, 2));
else {
  const show = (value: number | undefined, unit: string): string =>
    value === undefined ? '' : `${value.toFixed(unit === 's' ? 1 : 0)} ${unit}`.trim();
  const rows = results.map(({ name, unit, ours, theirs, ratio, atMost, met }) => [
    name,
    show(ours, unit),
    show(theirs, unit),
    ratio?.toFixed(2) ?? '',
    `${ratio ? atMost : show(atMost, unit)}${met ? '' : ' MISSED'}`,
  ]);
  console.log(`Medians of ${runs} on ${machine}. The model is scripted.\n`);
  console.log(markdownTable(['Measure', 'qa-fanout', 'Compared with', 'Ratio', 'Target, at most'], rows));
}
