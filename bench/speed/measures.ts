import { randomBytes } from 'node:crypto';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';
import { writeCodexHome } from '../../fixtures/model/codex-home.js';
import { startModel } from '../../fixtures/model/server.js';
import { findBrowser } from '../../src/browser/chromium/find.js';
import { baseline, product, type Conditions, type Sample } from './contenders.js';
import { costOf } from './meter.js';
import { inFolder, onSite, QA, ROOT, type SitePlan } from './site.js';

/** One figure of one run. Without `theirs`, the target is for `ours` itself and not for a ratio. */
export interface Figure {
  name: string;
  unit: string;
  ours: number;
  theirs?: number;
  atMost: number;
}

const QUICK = ['--probe', 'quick', '--no-verify'];
const TEN: SitePlan = { app: 'shop', tickets: 10 };
const UNITS = { seconds: 's', megabytes: 'MB', kilobytes: 'kB', requests: '' } as const;
const STORED_JOBS = 2000;

const ours = (plan: SitePlan, conditions: Conditions, flags?: string[]): Promise<Sample> =>
  onSite(plan, (site) => product(site, conditions, flags));

async function race(plan: SitePlan, conditions: Conditions, flags?: string[]): Promise<[Sample, Sample]> {
  const theirs = await onSite(plan, (site) => baseline(site, conditions));
  return [await ours(plan, conditions, flags), theirs];
}

function ratio(name: string, [a, b]: [Sample, Sample], of: keyof Sample, atMost: number): Figure {
  return { name, unit: UNITS[of], ours: a[of], theirs: b[of], atMost };
}

async function rerun(): Promise<Figure[]> {
  // A blocked ticket has no recording, so it would go to an agent again.
  return onSite({ app: 'shop', tickets: 18, without: ['SHOP-8'] }, async (site) => {
    const conditions = { concurrency: 3 };
    const options = { cwd: site.dir, env: { ...site.env, QA_BROWSER: findBrowser() } };
    await product(site, conditions, ['--probe', 'quick']);
    await execa(process.execPath, [QA, 'export'], options);
    const again = await product(site, conditions);
    const test = [path.join(ROOT, 'node_modules/@playwright/test/cli.js'), 'test', '-c', '.qa/export'];
    const specs = await costOf(() => execa(process.execPath, test, options));
    return [
      { name: 'Unchanged rerun, 18 tickets: model requests', unit: '', ours: again.requests, atMost: 0 },
      {
        name: 'The same: time, against the exported specs',
        unit: 's',
        ours: again.seconds,
        theirs: specs.seconds,
        atMost: 1.25,
      },
    ];
  });
}

async function agentCommands(): Promise<Figure[]> {
  return inFolder(async (dir) => {
    const model = await startModel((agent) => agent.finish());
    const env = { CODEX_HOME: writeCodexHome(path.join(dir, 'codex'), model), QA_HOME: path.join(dir, 'store') };
    // Reading extra certificates would slow every start alike, and flatter the ratio.
    const node = (...args: string[]) =>
      execa(process.execPath, args, { cwd: dir, env: { ...env, NODE_EXTRA_CA_CERTS: undefined } });
    const ran = await node(QA, 'agent', 'run', '--wait', '--json', 'Say done.').finally(() => model.close());
    const { shortId } = JSON.parse(ran.stdout) as { shortId: string };
    const saved = readFileSync(path.join(env.QA_HOME, 'jobs', shortId, 'job.json'), 'utf8');
    for (let count = 1; count < STORED_JOBS; count++) {
      const id = randomBytes(4).toString('hex');
      mkdirSync(path.join(env.QA_HOME, 'jobs', id));
      writeFileSync(path.join(env.QA_HOME, 'jobs', id, 'job.json'), saved.replaceAll(shortId, id));
    }
    const meanMs = async (...args: string[]): Promise<number> => {
      const times = 10;
      const repeat = async (): Promise<void> => {
        for (let n = 0; n < times; n++) await node(...args);
      };
      return ((await costOf(repeat)).seconds * 1000) / times;
    };
    const theirs = await meanMs('-e', '0');
    const [status, list] = [
      await meanMs(QA, 'agent', 'status', shortId, '--json'),
      await meanMs(QA, 'agent', 'list', '--json'),
    ];
    return [
      { name: '`qa agent status`, against `node -e 0`', unit: 'ms', ours: status, theirs, atMost: 3 },
      { name: '`qa agent list` of 2,000 jobs, likewise', unit: 'ms', ours: list, theirs, atMost: 8 },
    ];
  });
}

export const MEASURES = {
  async time() {
    const pair = await race(TEN, { concurrency: 5 }, QUICK);
    return [
      ratio('Time, 10 tickets', pair, 'seconds', 0.5),
      ratio('Sent to the model, 10 tickets', pair, 'kilobytes', 0.4),
    ];
  },
  async memory() {
    return [
      ratio('Peak memory, 10 tickets', await race(TEN, { concurrency: 5, memory: true }, QUICK), 'megabytes', 0.6),
    ];
  },
  async gitea() {
    const pair = await race({ app: 'gitea', tickets: 5 }, { concurrency: 5 }, QUICK);
    return [ratio('Sent to the model, 5 tickets on Gitea', pair, 'kilobytes', 0.4)];
  },
  async full() {
    const pair = await race({ app: 'shop', tickets: 20 }, { concurrency: 5, delayMs: 3000 });
    return [ratio('Time with everything on, 20 tickets, 3 s an answer', pair, 'seconds', 1)];
  },
  rerun,
  async scale() {
    const conditions = { concurrency: 5, memory: true };
    const few = await ours({ app: 'shop', tickets: 20 }, conditions, QUICK);
    const many = await ours({ app: 'shop', tickets: 200 }, conditions, QUICK);
    return [
      ratio('200 tickets against 20: time', [many, few], 'seconds', 10.5),
      ratio('200 tickets against 20: peak memory', [many, few], 'megabytes', 1.3),
    ];
  },
  async crowd() {
    // The model is slow enough that all twenty are at work at the same moment. Copies of SHOP-7 would take turns.
    const plan: SitePlan = { app: 'shop', tickets: 20, without: ['SHOP-7'] };
    const { megabytes } = await ours(plan, { concurrency: 20, delayMs: 3000, memory: true }, ['--probe', 'quick']);
    return [{ name: '20 jobs at once, all correct: peak memory', unit: 'MB', ours: megabytes, atMost: 2000 }];
  },
  agent: agentCommands,
} satisfies Record<string, () => Promise<Figure[]>>;
