// Throughput of one worker and of three, under a scripted model that takes 3 s an answer.
import { once } from 'node:events';
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import path from 'node:path';
import { parseArgs } from 'node:util';
import { execa } from 'execa';
import { parse, stringify } from 'yaml';
import { writeCodexHome } from '../fixtures/model/codex-home.js';
import { SHOP_PLAYBOOK } from '../fixtures/model/qa/shop-playbook.js';
import { qaScript } from '../fixtures/model/qa/tester.js';
import { startModel } from '../fixtures/model/server.js';
import { standInOp } from '../fixtures/op/stand-in.js';
import { startRedis } from '../fixtures/redis.js';
import { startShop } from '../fixtures/shop/shop.js';
import { vaultOf } from '../fixtures/shop/vault.js';
import { runSchema } from '../src/record/schema.js';

const ROOT = path.resolve(import.meta.dirname, '..');
const QA = path.join(ROOT, 'dist/cli/main.js');
const ANSWER_MS = 3000;
const TARGET = 2.5;
const SAMPLE = 'SHOP-3';

const { values } = parseArgs({
  options: { tickets: { type: 'string', default: '12' }, concurrency: { type: 'string', default: '1' } },
});
const count = Number(values.tickets);

mkdirSync(path.join(ROOT, '.tmp'), { recursive: true });
const dir = mkdtempSync(path.join(ROOT, '.tmp/bench-queue-'));
const shop = await startShop();
const model = await startModel(qaScript(SHOP_PLAYBOOK), { delayMs: ANSWER_MS });
const redis = await startRedis(dir);
const env = {
  ...standInOp(path.join(dir, 'op'), { fields: vaultOf(shop) }).env,
  CODEX_HOME: writeCodexHome(path.join(dir, 'codex'), model),
  QA_HOME: path.join(dir, 'store'),
};

function checkout(): string {
  const root = mkdtempSync(path.join(dir, 'checkout-'));
  for (let copy = 1; copy <= count; copy++) {
    cpSync(path.join(ROOT, `.qa/tickets/${SAMPLE}.md`), path.join(root, `.qa/tickets/${SAMPLE}-copy${copy}.md`));
  }
  const config = parse(readFileSync(path.join(ROOT, '.qa/config.yaml'), 'utf8')) as object;
  writeFileSync(path.join(root, '.qa/config.yaml'), stringify({ ...config, baseUrl: shop.url }));
  return root;
}

/** The submitter's whole time, with the workers idle and not yet signed in at its start. */
async function secondsWith(size: number): Promise<number> {
  const args = [QA, 'worker', '--queue', redis.url, '--concurrency', values.concurrency];
  const workers = Array.from({ length: size }, () =>
    execa(process.execPath, args, { cwd: checkout(), env, reject: false }),
  );
  try {
    await Promise.all(workers.map(({ stderr }) => once(stderr, 'data')));
    const submit = [QA, 'fanout', '--queue', redis.url, '--probe', 'quick', '--json'];
    const [cwd, asked, startedAt] = [checkout(), model.requests.length, performance.now()];
    const { stdout } = await execa(process.execPath, submit, { cwd });
    const seconds = (performance.now() - startedAt) / 1000;
    const { tickets } = runSchema.parse(JSON.parse(stdout));
    const proven = tickets.filter(({ recording }) => recording === 'saved').length;
    if (proven !== count) throw new Error(`Only ${proven} of ${count} tickets were proven by replay.`);
    const answers = (model.requests.length - asked) / count;
    const rate = ((60 * count) / seconds).toFixed(1);
    console.log(`${size} worker(s): ${seconds.toFixed(1)} s, ${rate} tickets a minute, ${answers} answers a ticket`);
    return seconds;
  } finally {
    for (const worker of workers) worker.kill('SIGINT');
    await Promise.all(workers);
  }
}

try {
  console.log(`${count} tickets, ${values.concurrency} at a time on each worker, ${availableParallelism()} cores`);
  const gain = (await secondsWith(1)) / (await secondsWith(3));
  console.log(`Three workers have ${gain.toFixed(2)} times the throughput of one (target: ${TARGET}).`);
  process.exitCode = gain >= TARGET ? 0 : 1;
} finally {
  await Promise.all([redis.kill(), shop.close(), model.close()]);
  rmSync(dir, { recursive: true, force: true });
}
