import { expect, test } from 'vitest';
import { check, click, open, openCase, type Plan } from '../../fixtures/model/qa/tester.js';
import { shopProject, ticket } from '../support/project.js';

test('cases are replayed without the looking around, recorded beside a blocked criterion, reported and exported', async () => {
  const counted = [
    click(/button "Total"/),
    openCase(1, 'Shipped orders are counted'),
    open('/customers'),
    check(1, 'count', { target: '#customers tbody tr', expected: '{{customers}}' }),
  ];
  const playbook: Record<string, Plan> = { T: { moves: counted, blocked: { 2: 'I could not find it.' } } };
  const settings = { url: '/orders', setup: `echo '{"customers": "5"}'` };
  const project = await shopProject({
    tickets: { T: ticket(['Every customer is listed.', 'The dashboard greets the user.'], settings) },
    playbook,
    shop: { login: 'none' },
    config: { roles: {} },
  });

  const first = await project.run('fanout');
  expect(first.verdicts).toEqual({ T: 'pass/replayed blocked/none' });
  expect(first.byId.T!.attempts.map(({ kind, steps }) => `${kind}: ${steps.join(', ')}`).slice(0, 2)).toEqual([
    'agent: Open /orders, Click button "Total", Open /customers',
    'replay: Open /customers',
  ]);
  expect(project.read(first.byId.T!.report)).toContain('Case: Shipped orders are counted');
  await project.start('export');
  expect(project.read('.qa/export/T.spec.ts')).toMatch(
    /qa\.case\('Shipped orders are counted'[^]*fixme\('T: criterion 2/,
  );

  playbook.T = { moves: [open('/'), check(2, 'text', { expected: 'Welcome back' })] };
  const asked = project.model.requests.length;
  const second = await project.run('fanout');
  expect(second.verdicts).toEqual({ T: 'pass/replayed pass/replayed' });
  expect(project.model.requests[asked]!.text).toContain('2. The dashboard greets the user.');
  expect(project.model.requests[asked]!.text).not.toContain('Every customer is listed.');
  expect(JSON.parse(project.read('.qa/recordings/T.json')).criteria.map(({ verdict }) => verdict)).toEqual([
    'pass',
    'pass',
  ]);
});
