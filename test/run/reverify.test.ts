import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { expect, onTestFinished, test } from 'vitest';
import { check, click, open, type, type Move, type Plan, type Tester } from '../../fixtures/model/qa/tester.js';
import { QA } from '../support/cli.js';
import { shopProject, ticket } from '../support/project.js';

const byTurn = (first: Plan, second: Plan) => (tester: Tester) =>
  tester.follow(tester.agent.effort === 'xhigh' ? second : first);
const items = { moves: [check(1, 'text', { target: '#item-count', expected: '3 items' })] };
const onOrder = (criterion: string, more = {}) => ticket([criterion], { url: '/orders/1001', ...more });
const counts = onOrder('The summary says "3 items".');

test("agents' mistakes end disputed, and data is not changed twice without a setup", async () => {
  const forge: Move = [
    'browser_evaluate',
    { function: "() => { document.querySelector('#total').textContent = '$1.00' }" },
  ];
  const cheap = check(1, 'text', { target: '#total', expected: '$1.00' });
  let secondPrompt = '';
  const project = await shopProject({
    config: { concurrency: 5, guard: { evaluate: true }, timeouts: { check: 1 } },
    tickets: {
      INVENTED: onOrder('The order shows its total.'),
      VACUOUS: counts,
      FORGED: onOrder('The total is "$1.00".'),
      EXPECTED: onOrder('The summary says "3 items".', { expect: 'fail' }),
      ONCE: ticket(['A new order "Once only" is listed.'], { url: '/orders', changes: ['Create an order'] }),
    },
    playbook: {
      async INVENTED(tester) {
        const isSecond = tester.agent.effort === 'xhigh';
        if (isSecond) secondPrompt = tester.agent.prompt;
        const invented = check(1, 'style', { target: '#total', name: 'color', expected: 'purple' });
        await tester.follow({ moves: [isSecond ? check(1, 'visible', { target: '#total' }) : invented] });
      },
      VACUOUS: byTurn({ moves: [check(1, 'visible', { target: 'body' })] }, items),
      FORGED: byTurn({ moves: [forge, cheap] }, { moves: [cheap] }),
      EXPECTED: items,
      ONCE: {
        moves: [
          click(/button "New order"/),
          type(/textbox "Order name"/, 'Once only'),
          click(/button "Create"/),
          open('/orders'),
          check(1, 'text', { target: '#orders', expected: 'Once only' }),
        ],
      },
    },
  });
  const { verdicts, byId, exitCode } = await project.run('fanout', '--probe', 'quick');
  expect(verdicts).toEqual({
    INVENTED: 'disputed/none',
    VACUOUS: 'disputed/none',
    FORGED: 'disputed/none',
    EXPECTED: 'pass/replayed',
    ONCE: 'pass/checked',
  });
  expect(exitCode).toBe(3);
  expect(byId.INVENTED!.criteria[0]!.opinions.map(({ by, verdict }) => `${by} ${verdict}`)).toEqual([
    'agent fail',
    'second pass',
  ]);
  expect(secondPrompt).toContain('The order shows its total.');
  expect(secondPrompt).not.toContain('purple');
  expect(byId.EXPECTED!.criteria[0]).toMatchObject({ surprises: ['the ticket expects fail'], opinions: { length: 2 } });
  expect(project.shop.store.orders.filter(({ name }) => name === 'Once only')).toHaveLength(1);
  expect(byId.ONCE!.warnings).toEqual([
    expect.stringContaining('does not say that it undid'),
    expect.stringContaining('add `repeatable: true`'),
  ]);
  expect(project.list('.qa/recordings')).toEqual(['EXPECTED.json']);
});

test('a check that flips between replays is flaky', async () => {
  const project = await shopProject({
    shop: { defects: ['flaky-count'] },
    config: { timeouts: { check: 1 } },
    tickets: { T: ticket(['It counts "5 customers".'], { url: '/customers' }) },
    playbook: { T: { moves: [check(1, 'text', { target: '#customer-count', expected: '5 customers' })] } },
  });
  const { byId } = await project.run('fanout', '--probe', 'quick');
  expect(byId.T!.criteria[0]).toMatchObject({ verdict: 'disputed', flaky: true });
});

test('recordings: replayed with no Codex, repaired in the open, re-checked and retired by a person', async () => {
  const playbook: Record<string, Plan> = {
    VALUE: items,
    WAY: { moves: [click(/link "View all orders"/), check(1, 'url', { expected: '/orders' })] },
    EDITED: items,
  };
  const project = await shopProject({
    config: { timeouts: { check: 1, action: 2 } },
    tickets: { VALUE: counts, WAY: ticket(['The dashboard leads to the orders.']), EDITED: counts },
    playbook,
  });
  const edit = (file: string, from: string, to: string) => {
    const whole = path.join(project.root, '.qa', file);
    expect(readFileSync(whole, 'utf8')).toContain(from);
    writeFileSync(whole, readFileSync(whole, 'utf8').replace(from, to));
  };
  expect((await project.run('fanout', '--probe', 'quick')).exitCode).toBe(0);

  project.shop.setDefects(['item-count']);
  edit('recordings/WAY.json', 'View all orders', 'A link of old');
  edit('tickets/EDITED.md', 'summary', 'line');
  project.env.QA_CODEX = '/nowhere/codex';
  const replayed = await project.run('replay');
  delete project.env.QA_CODEX;
  expect(replayed.run.tickets.map(({ id, verdict, criteria }) => `${id} ${criteria[0]!.cause ?? verdict}`)).toEqual([
    'EDITED no-recording',
    'VALUE fail',
    'WAY step',
  ]);
  expect(replayed.exitCode).toBe(2);

  // Both agents now pass the broken page by expecting less than the recording did.
  const before = project.read('.qa/recordings/VALUE.json');
  playbook.VALUE = {
    moves: [check(1, 'text', { target: '#item-count', expected: 'items' })],
    claims: { 1: { notLiteral: 'The number is an example.' } },
  };
  const repaired = await project.run('fanout', 'VALUE', 'WAY', '--probe', 'quick');
  expect(repaired.verdicts).toEqual({ VALUE: 'disputed/none', WAY: 'pass/replayed' });
  expect(repaired.byId.VALUE!.criteria[0]!.expectationChanged!.before[0]).toContain('3 items');
  expect(project.read('.qa/recordings/VALUE.json')).toBe(before);
  expect(repaired.byId.WAY).toMatchObject({ recording: 'repaired', warnings: [] });
  expect(project.read('.qa/recordings/WAY.json')).toContain('View all orders');

  project.shop.setDefects(['wrong-link']);
  const rechecked = await project.start('recheck', 'WAY');
  expect(rechecked.exitCode).toBe(2);
  expect(rechecked.stdout).toMatch(/FAIL .*the run has: pass/);
  const reviewed = await project.start(
    'review',
    'WAY',
    '--criterion',
    '1',
    '--overturn',
    'fail',
    '--reason',
    'It leads elsewhere.',
  );
  expect(reviewed.stderr).toContain('Its recording is retired');
  expect(project.list('.qa/recordings')).not.toContain('WAY.json');
});

test('qa mcp serves a ticket over stdio, and ends in a re-verified run', async () => {
  const project = await shopProject({ tickets: { T: counts }, playbook: {} });
  const client = new Client({ name: 'test', version: '1' });
  const env = { ...(process.env as Record<string, string>), ...project.env };
  await client.connect(
    new StdioClientTransport({
      command: process.execPath,
      args: [QA, 'mcp', 'T'],
      cwd: project.root,
      env,
      stderr: 'ignore',
    }),
  );
  onTestFinished(() => client.close());
  const call = async (name: string, args = {}) =>
    ((await client.callTool({ name, arguments: args })).content as { text: string }[])[0]!.text;

  expect((await client.listTools()).tools.map(({ name }) => name)).toEqual(
    expect.arrayContaining(['qa_ticket', 'qa_check', 'browser_click']),
  );
  expect(await call('qa_ticket')).toMatch(/Hard rules[^]*1\. The summary says "3 items"\.[^]*Spring restock/);
  expect(await call('qa_check', items.moves[0]![1])).toContain('Check 1 held');
  expect(await call('qa_finish', { summary: 'Fine.', criteria: [{ criterion: 1, verdict: 'pass' }] })).toContain(
    '1. pass (replayed)',
  );
  expect(project.has('.qa/recordings/T.json')).toBe(true);
  expect(project.model.requests).toEqual([]);
});
