// Kills the processes of jobs or fan-outs at seeded moments: `npm run test:faults`.
import { Command, InvalidArgumentError } from 'commander';
import { runCampaign } from './faults/campaign.js';
import { JOB_SCENARIOS } from './faults/jobs.js';
import { RUN_SCENARIOS } from './faults/runs.js';

function count(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('Give a whole number from 1 up.');
  return Number(text);
}

const { fanout, kills, seed, lanes, only } = new Command('npm run test:faults --')
  .option('--fanout', 'test `qa fanout` in place of `qa agent`')
  .option('--kills <n>', 'how many kills', count, 200)
  .option('--seed <n>', 'decides the moments', count, 1)
  .option('--lanes <n>', 'how many rounds run at once', count, 2)
  .option('--only <n>', 'make only the kill with this number', count)
  .parse()
  .opts<{ fanout?: boolean; kills: number; seed: number; lanes: number; only?: number }>();

// The commands under test lead their own groups, so Ctrl-C misses them. The campaign ends them on `exit`.
for (const name of ['SIGINT', 'SIGTERM']) process.on(name, () => process.exit(130));

const findings = await runCampaign({
  scenarios: fanout ? RUN_SCENARIOS : JOB_SCENARIOS,
  seed,
  lanes,
  numbers: only ? [only] : Array.from({ length: kills }, (_, index) => index + 1),
  onFinding: ({ number, scenario, victim, moment, outcome, problem }) =>
    console.error(`${number}. ${scenario}, ${victim}, ${moment}: ${outcome}${problem ? `\n${problem}` : ''}`),
});

const rows = findings.map(({ victim, outcome }) => `${victim}: ${outcome}`);
for (const row of [...new Set(rows)].sort())
  console.log(`${String(rows.filter((one) => one === row).length).padStart(4)}  ${row}`);
const broken = findings.filter(({ problem }) => problem).length;
console.log(
  `${findings.length} kills with seed ${seed} in ${Math.round(process.uptime())} s: ${broken} broke a promise.`,
);
process.exitCode = broken > 0 ? 1 : 0;
