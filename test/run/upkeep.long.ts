import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { check, click, open, type Plan, type } from '../../fixtures/model/qa/tester.js';
import { shopProject, ticket } from '../support/project.js';

test('a repeatable ticket is recorded, lists its leftovers, survives new data, and can be accepted and quarantined', async () => {
  const criteria = ['The list shows what the first order comes to.', 'Creating an order adds a row.'];
  const settings = { url: '/orders', changes: 'Create an order', repeatable: true };
  const rows = { target: '#orders tbody tr', as: 'count' };
  const plan: Plan = {
    moves: [
      check(1, 'text', { target: '#orders tbody tr:first-child .total', expected: '$102.50' }),
      ['qa_read', { name: 'before', ...rows }],
      click(/button "New order"/),
      type("getByLabel('Order name')", 'Order {{unique}}'),
      click("getByRole('button', { name: 'Create' })"),
      check(2, 'rule', { expected: 'after == before + 1', values: { after: rows } }),
    ],
    finish: { undone: false },
  };
  const project = await shopProject({
    tickets: { T: ticket(criteria, settings) },
    playbook: { T: plan },
    shop: { login: 'none' },
    config: { roles: {} },
  });
  const { shop, root } = project;
  const recording = () => project.read('.qa/recordings/T.json');

  const first = await project.run('fanout');
  expect(first.verdicts).toEqual({ T: 'pass/replayed pass/replayed' });
  for (const { name } of shop.store.orders.slice(12))
    expect(project.read(first.byId.T!.report)).toContain(`Left behind: Type "${name}"`);
  expect(shop.store.orders).toHaveLength(14);

  shop.store.orders[0]!.lines.pop();
  const moved = await project.start('replay');
  expect(moved.exitCode).toBe(3);
  expect(moved.stdout).toMatch(/The data changed\..*"\$102\.50"\. Now: "\$80\.00".*qa review T --accept/);
  expect(moved.stdout).toMatch(/Left in the app:\n {2}T: Type "Order \w+".*Its steps do not undo it/);

  const before = recording();
  expect((await project.start('review', 'T', '--accept', '--criterion', '2')).stderr).toContain('no new value');
  expect((await project.start('review', 'T', '--accept')).stderr).toContain('"$80.00" in place of "$102.50"');
  expect(recording()).toBe(before.replaceAll('102.50', '80.00'));

  shop.setDefects(['stale-list']);
  writeFileSync(
    path.join(root, '.qa/tickets/T.md'),
    ticket(criteria, { ...settings, quarantine: { 1: 'BUG-6', 2: 'BUG-7' } }),
  );
  const excused = await project.run('replay');
  expect([excused.exitCode, excused.verdicts]).toEqual([0, { T: 'pass/replayed fail/replayed' }]);
  const junit = project.read(`${excused.run.dir}/junit.xml`);
  expect(junit).toMatch(/<skipped message="Quarantined: BUG-7\./);
  expect(junit).toContain('Criterion 1 passes now, and is still quarantined.');

  const exported = await project.start('export');
  expect(exported.stdout).toContain('npm install -D @marcbachmann/cel-js fraction.js');
  expect(project.read('.qa/export/T.spec.ts')).toContain("quarantine: { '1': 'BUG-6', '2': 'BUG-7' }");
});

test('when the data changed, qa fanout has an agent look again, and its rule replaces the value', async () => {
  const total = '#orders tbody tr:first-child .total';
  const plan: Plan = { moves: [check(1, 'text', { target: total, expected: '$102.50' })] };
  const project = await shopProject({
    tickets: { T: ticket(['The list shows what the first order comes to.'], { url: '/orders' }) },
    playbook: { T: plan },
    shop: { login: 'none' },
    config: { roles: {} },
  });
  expect((await project.run('fanout')).verdicts).toEqual({ T: 'pass/replayed' });

  project.shop.store.orders[0]!.lines.pop();
  plan.moves = [
    ['qa_read', { name: 'listed', target: total, as: 'number' }],
    open('/orders/1001'),
    check(1, 'rule', { expected: 'listed == total', values: { total: { target: '#total', as: 'number' } } }),
  ];
  const { verdicts, byId } = await project.run('fanout');
  expect([verdicts, byId.T!.recording]).toEqual([{ T: 'pass/replayed' }, 'repaired']);
  expect(byId.T!.criteria[0]!.opinions.map(({ by, cause, verdict }) => `${by} ${cause ?? verdict}`)).toEqual([
    'recording data',
    'agent pass',
    'second pass',
  ]);
  expect(project.read('.qa/recordings/T.json')).not.toContain('102.50');
});
