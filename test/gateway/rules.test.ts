import { expect, test } from 'vitest';
import { prune } from '../../src/proof/recording/prune.js';
import { serve } from '../proof/bench.js';
import { useAgent } from './agent.js';
import { refOf, useGateway } from './setup.js';

const { sit } = useGateway();
const { agentAt, again } = useAgent();

const sheet = (hours: string[], total: string, adds = 1) => `<html lang="en"><h1>Time</h1>
  <p>Total: <b>${total}</b></p><p id="owner">Ada</p><input type="password" value="hunter22"><output id="late"></output>
  <table><thead><tr><th>Who<th>Hours</thead><tbody>${hours.map((one) => `<tr><td>Ada<td>${one}`).join('')}</table>
  <button onclick="for (let n = 0; n < ${adds}; n++) document.querySelector('tbody').insertRow().innerHTML = '<td>Bo<td>0:00';
    setTimeout(() => (late.textContent = 'Done'), 300)">Add</button>`;

test('rules and reads hold on other data, and fail on defects', async () => {
  const { call, check, first, gateway } = await sit(
    { '/': sheet(['2:00', '4:10', '4:20'], '10:30'), '/away': '<h1>Away</h1>' },
    { criteria: ['The total is the sum.', 'Add adds one row.', 'The owner stays.'] },
  );
  const table = refOf(first, /table/);
  const values = {
    total: { target: "getByText('10:30')", as: 'number' },
    hours: { target: table, column: 'Hours', as: 'number', all: true },
  };
  expect(await check('rule', { expected: 'total == sum(hours)', values })).toContain(
    'held. Expected: total == sum(hours). Found: total 10:30 = sum of 3 rows (10:30)',
  );
  expect(await call('qa_read', { name: 'before', target: table, as: 'count' })).toBe('before = 3');
  expect(await call('qa_read', { name: 'owner', target: '#owner' })).toBe('owner = "Ada"');
  await call('qa_read', { name: 'unused', target: 'h1' });
  expect(await call('qa_read', { name: 'secret', target: 'input' })).toContain('A password is never read');
  await call('browser_navigate', { url: '/' });
  await call('browser_click', { target: "getByRole('button')" });
  const rows = { now: { target: 'tbody tr', as: 'count' } };
  expect(await check('rule', { criterion: 2, expected: 'now == before + 1', values: rows })).toContain('held');
  expect(await check('text', { criterion: 3, target: '#owner', expected: '{{owner}}' })).toMatch(/held.*"Ada"$/);
  const entries = prune(gateway.evidence.entries);
  expect(JSON.stringify(entries)).not.toMatch(/10:30|unused|Ada/);

  const took = { took: { target: '#late', as: 'ms' } };
  expect(await check('rule', { expected: 'took >= 290', values: took })).toContain('held');
  expect(await check('rule', { expected: 'took < 290', values: took })).toContain('FAILED');
  await call('qa_read', { name: 'same', target: '#owner' });
  expect(await check('text', { target: '#owner', expected: '{{same}}' })).toContain('shows nothing');
  expect(await check('rule', { expected: 'same == it', values: { it: { target: '#owner' } } })).toContain(
    'shows nothing',
  );

  const on = async (html: string) => (await again((await serve({ '/': html })).url, entries)).outcomes;
  expect(await on(sheet(['0:45', '1:15'], '2:00').replaceAll('Ada', 'Eve'))).toEqual(['pass', 'pass', 'pass']);
  expect(await on(sheet(['0:45', '1:15'], '2:01', 2))).toEqual(['fail', 'fail', 'pass']);
  expect(await on(sheet([], '0:00').replace('id="owner"', ''))).toEqual(['broken', 'pass', 'broken']);
});

test.each(["li has '{{a}}'", "li has 'No. 1: {{a}}'", "listitem '{{a}}'", "li:has-text('{{a}}')"])(
  'a value that was read finds %s anew in a replay, and stays text there',
  async (target) => {
    const page = (name: string) =>
      serve({
        '/': `<h1>${name}</h1><ul onclick="event.target.append(', chosen')"><li>No. 0: Other<li>No. 1: ${name}</ul>`,
      });
    const { call, entries } = await agentAt((await page('Dune')).url);
    const steps = [
      ['navigate', '/'],
      ['read', 'a', 'h1'],
      ['click', target],
      ['text', target, 'chosen'],
      ['not text', "li has 'No. 0'", 'chosen'],
    ];
    expect(await call('qa_case', { criterion: 1, title: 'Choose', steps })).toMatch(/Check 1 held[^]*Check 2 held/);
    expect(JSON.stringify(entries)).not.toContain('Dune');
    expect((await again((await page(`It's "x'), li:has-text('Other`)).url, entries)).outcomes).toEqual(['pass']);
  },
);
