import assert from 'node:assert/strict';
import { cpSync, mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { SHOP_PLAYBOOK } from '../../fixtures/model/qa/shop-playbook.js';
import { check, click, qaScript, type } from '../../fixtures/model/qa/tester.js';
import { type LoggedRequest, type Model, startModel } from '../../fixtures/model/server.js';
import { standInOp } from '../../fixtures/op/stand-in.js';
import { type Shop, startShop } from '../../fixtures/shop/shop.js';
import { vaultOf } from '../../fixtures/shop/vault.js';
import { signal } from '../../src/jobs/process/processes.js';
import type { JobSummary } from '../../src/jobs/view.js';
import type { Run } from '../../src/record/schema.js';
import { listRunIds, readRun } from '../../src/record/store.js';
import { chromiumAmong, codexAmong, type Family } from './family.js';
import { type Ended, type Kill, qaIn, ROOT, type Round, type Scenario, type Victim } from './round.js';

/** A ticket that changes data and has no setup, so that it may be done only once. */
export const ONCE = {
  ticket: `---
url: /orders
changes: [Create the order "Only once"]
---
# Orders can be created

## Acceptance criteria
- The list shows the new order "Only once".
`,
  plan: {
    moves: [
      click(/button "New order"/),
      type(/textbox "Order name"/, 'Only once'),
      click(/button "Create"/),
      check(1, 'text', { target: '#orders', expected: 'Only once' }),
    ],
  },
  timesDone: (shop: Shop): number => shop.store.orders.filter(({ name }) => name === 'Only once').length,
};

const itself: Victim['among'] = (processes, pid) => processes.filter((one) => one.pid === pid);

export const RUN_SCENARIOS: Scenario[] = [
  {
    name: 'fan-out',
    victims: [
      { name: 'qa', among: itself },
      { name: 'Ctrl-C', among: itself, kill: (pid) => signal(-pid, 'SIGINT') },
      { name: 'Codex', among: codexAmong },
      { name: 'Chromium', among: chromiumAmong },
    ],
    start: startRun,
  },
];

interface World {
  root: string;
  shop: Shop;
  model: Model;
  qa: (...args: string[]) => Promise<Ended>;
}

/** Three tickets: one that reads, one that writes between a setup and a teardown, and one that writes for good. */
async function startRun(dir: string, family: Family): Promise<Round> {
  const root = path.join(dir, 'project');
  mkdirSync(root);
  for (const file of ['config.yaml', 'seed.js', 'tickets/SHOP-4.md', 'tickets/SHOP-7.md'])
    cpSync(path.join(ROOT, '.qa', file), path.join(root, '.qa', file));
  writeFileSync(path.join(root, '.qa/tickets/ONCE.md'), ONCE.ticket);
  const shop = await startShop();
  const model = await startModel(qaScript({ ...SHOP_PLAYBOOK, ONCE: ONCE.plan }));
  const op = standInOp(path.join(dir, 'op'), { fields: vaultOf(shop) });
  const qa = qaIn(dir, model, family, { ...op.env, QA_BASE_URL: shop.url });
  const command = qa('fanout');
  return {
    command,
    model,
    judge: async (kill) => judgeRun({ root, shop, model, qa }, await command, kill),
    close: () => Promise.all([shop.close(), model.close()]),
  };
}

async function judgeRun(world: World, ended: Ended, kill: Kill | undefined): Promise<string> {
  const { root, shop, qa } = world;
  const isInterrupted = kill?.victim === 'qa' || kill?.victim === 'Ctrl-C';
  if (isInterrupted) requireSilence(world.model.requests.slice(kill.requests));
  if (isInterrupted && listRunIds(root).length === 0) {
    assert.deepEqual(shop.requests, [], 'The app was used by a run that has no record.');
    return 'no run yet';
  }
  if (kill?.victim === 'Ctrl-C') {
    assert.notEqual(readRun(root).state, 'running', `Ctrl-C did not close the record: ${ended.stderr}`);
    requireTornDown(shop);
  }
  const run = isInterrupted ? await resume(world, ended) : readRun(root);
  assert.deepEqual([run.state, run.tickets.length], ['finished', 3], `The run did not finish: ${run.stopReason}`);

  requireTornDown(shop);
  assert.ok(ONCE.timesDone(shop) <= 1, 'A change was made twice.');
  const unpassed = run.tickets.filter(({ verdict }) => verdict !== 'pass');
  for (const { id, verdict, criteria } of unpassed) {
    const { reason } = criteria[0]!;
    const isExcused = kill && id === 'ONCE' && verdict === 'blocked' && reason.includes('It is not repeated');
    assert.ok(isExcused, `${id} is ${verdict}: ${criteria.map((criterion) => criterion.reason).join(' | ')}`);
  }
  const listed = await qa('agent', 'list');
  const active = (JSON.parse(listed.stdout) as JobSummary[]).filter(({ ending }) => ending === null);
  assert.deepEqual([listed.stderr, active], ['', []], `A job is unreadable or stuck: ${listed.stderr}${listed.stdout}`);
  return unpassed.length > 0 ? 'the ticket that had written is blocked' : 'all passed';
}

/** A request may have been on its way at the kill, but no agent sends another after it. */
function requireSilence(later: LoggedRequest[]): void {
  const threads = later.map(({ threadId }) => threadId);
  assert.equal(new Set(threads).size, threads.length, 'An agent went on asking the model.');
}

function requireTornDown({ store }: Shop): void {
  assert.ok(!store.orders.some(({ name }) => name.startsWith('SHOP-7')), 'A teardown was left out.');
}

/** The tickets whose results a command has shown as they came. */
function announcedBy({ stderr }: Ended): string[] {
  return [...stderr.matchAll(/^\[\d\/3\] \w+ +(\S+)/gm)].map(([, id]) => id!);
}

async function resume({ root, model, qa }: World, ended: Ended): Promise<Run> {
  const saved = readRun(root).tickets;
  const asked = model.requests.length;
  const resumed = await qa('fanout', '--resume');
  assert.ok(resumed.exitCode === 0 || resumed.exitCode === 3, `--resume exited ${resumed.exitCode}: ${resumed.stderr}`);
  const run = readRun(root);
  assert.ok(announcedBy(ended).length + announcedBy(resumed).length > 0, 'No result was shown.');
  for (const id of [...saved.map((ticket) => ticket.id), ...announcedBy(ended)]) {
    const isAskedAgain = model.requests.slice(asked).some(({ text }) => text.includes(`# Ticket ${id}:`));
    assert.ok(!isAskedAgain && !announcedBy(resumed).includes(id), `${id} had finished, and was tested again.`);
  }
  for (const ticket of saved)
    assert.deepEqual(
      run.tickets.find(({ id }) => id === ticket.id),
      ticket,
    );
  return run;
}
