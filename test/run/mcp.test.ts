import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { readRun } from '../../src/record/store.js';
import { connect } from '../support/mcp-client.js';
import { shopProject, ticket } from '../support/project.js';
import { proxy } from '../support/proxy.js';

const total = { criterion: 1, kind: 'visible', target: '#total' };
const items = { criterion: 2, kind: 'text', target: '#item-count', expected: '3 items' };
const [pass, fail] = [
  { criterion: 1, verdict: 'pass' },
  { criterion: 2, verdict: 'fail' },
];

test('qa mcp waits to be asked, serves a batch as one run, and takes second opinions from a fresh client', async () => {
  const settings = { url: '/orders/1001', setup: 'echo >> set-up' };
  const project = await shopProject({
    tickets: {
      A: ticket(['It has a total.', 'The summary says "3 items".'], settings),
      B: ticket(['It has a total.'], settings),
    },
    playbook: {},
    shop: { login: 'none', defects: ['item-count'] },
    config: { roles: {}, agent: { codex: '/nowhere/codex' } },
  });
  const progress: unknown[] = [];
  const first = await connect(project, [], progress);
  expect([project.shop.requests, project.has('set-up'), project.has('.qa/runs')]).toEqual([[], false, false]);
  expect(await first('qa_ticket')).toMatch(/Hard rules[^]*# Ticket A/);
  for (const check of [total, items]) await first('qa_check', check);
  expect(await first('qa_finish', { summary: '', criteria: [pass, fail] })).toMatch(
    /A: disputed[^]*none could be had[^]*still to come[^]*the next ticket/,
  );
  expect(progress).toContain('A: replay is under way');
  expect(await first('qa_ticket')).toMatch(/^The rules are as before[^]*# Ticket B/);
  await first('qa_check', total);
  expect(await first('qa_finish', { summary: '', criteria: [pass] })).toMatch(/B: pass[^]*qa mcp --second/);

  const second = await connect(project, ['--second']);
  const prompt = await second('qa_ticket');
  expect([prompt.includes('2. The summary says'), prompt.includes('It has a total.')]).toEqual([true, false]);
  await second('qa_check', items);
  expect(await second('qa_finish', { summary: '', criteria: [fail] })).toContain('2. fail (replayed)');
  expect(project.list('.qa/runs')).toHaveLength(1);
  expect(readRun(project.root).tickets.map(({ verdict }) => verdict)).toEqual(['fail', 'pass']);
  expect(JSON.parse(project.read('.qa/recordings/A.json')).criteria.map(({ verdict }) => verdict)).toEqual([
    'pass',
    'fail',
  ]);
});

/** A run of two tickets, whose app went down between the client's verdict on the first and its replay. */
async function stoppedRun() {
  const hasTotal = ticket(['It has a total.'], { url: '/orders/1001' });
  let isDown = false;
  const front = await proxy((_asked, answer) => isDown && answer.writeHead(503).end('Down'));
  const project = await shopProject({
    tickets: { A: hasTotal, B: hasTotal },
    playbook: {},
    shop: { login: 'none' },
    config: { baseUrl: front.url, roles: {}, timeouts: { outage: 1 } },
  });
  front.to = project.shop.url;
  const call = await connect(project);
  await call('qa_ticket');
  await call('qa_check', total);
  isDown = true;
  expect(await call('qa_finish', { summary: '', criteria: [pass] })).toMatch(/The run stopped[^]*qa mcp --resume \S/);
  isDown = false;
  return project;
}

test("a client's verdicts outlast an outage, and --resume replays them without asking again", async () => {
  const project = await stoppedRun();
  const call = await connect(project, ['--resume']);
  expect(await call('qa_ticket')).toMatch(/^A: pass\n1. pass \(replayed\)[^]*for the next ticket/);
  expect(await call('qa_ticket')).toMatch(/Hard rules[^]*# Ticket B/);
  await call('qa_check', total);
  expect(await call('qa_finish', { summary: '', criteria: [pass] })).toContain('The run has finished');
  const { runId, tickets } = readRun(project.root);
  expect(tickets.map(({ attempts }) => attempts.map(({ task }) => task))).toEqual([
    ['A', 'A/replay-1'],
    ['B', 'B/replay-1'],
  ]);
  expect([project.list('.qa/runs'), project.list(`.qa/runs/${runId}/awaiting`)]).toEqual([[runId], []]);
});

test('--resume asks again about a ticket that was edited since its verdict', async () => {
  const project = await stoppedRun();
  writeFileSync(path.join(project.root, '.qa/tickets/A.md'), ticket(['It has no total.'], { url: '/orders/1001' }));
  const call = await connect(project, ['--resume']);
  expect(await call('qa_ticket')).toMatch(/# Ticket A[^]*It has no total/);
});

test('a client hears at once of a ticket that ended before it was needed', async () => {
  const project = await shopProject({
    tickets: { A: ticket(['It has a total.'], { setup: 'exit 1' }), B: ticket(['It has a total.']) },
    playbook: {},
    shop: { login: 'none' },
    config: { roles: {} },
  });
  const call = await connect(project);
  expect(await call('qa_ticket')).toMatch(/^A: blocked[^]*for the next ticket/);
});
