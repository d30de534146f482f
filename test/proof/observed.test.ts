import { expect, test } from 'vitest';
import { observedIn, replacementsIn } from '../../src/proof/text/observed.js';
import { useGateway } from '../gateway/setup.js';
import { bench, serve } from './bench.js';

const { sit } = useGateway();
const { again } = bench();

test.each([
  ['Total 8:30', 'The total is the sum of the rows.', ['8:30']],
  ['3 items, $45.00', 'It has 3 items and a total.', ['45.00']],
  ['Mar 5, 2026', 'The due date shows.', ['5', '2026', 'Mar']],
  ['Ada Lovelace', 'The newest customer comes first.', ['Ada Lovelace']],
  ['$1,200.50', 'The total is 1200.5 dollars.', []],
  ['$1,000.00', 'The limit is 1000.', []],
  ['19,90 €', 'It costs 19.9 euros.', []],
  ['3', 'There are three rows.', []],
  ['12 orders', 'Es gibt zwölf Bestellungen.', []],
  ['$0.00', 'Shipping is free.', []],
  ['03/05/2026', 'It is due on March 5, 2026.', []],
  ['Approved', 'Approval changes the status.', []],
  ['已发货', '状态是已发货。', []],
  ['Order {{id2}}', 'It opens.', []],
])('of "%s" under "%s", %j is observed', (literal, ticket, observed) => {
  expect(observedIn(literal, ticket)).toEqual(observed);
});

test.each([
  ['Total 8:30', ['8:30'], 'Total 10:30 today', 'Total 10:30'],
  ['$45.00', ['45.00'], 'Sum: $1,045.50', '$1,045.50'],
  ['2 items', ['2'], 'You have 1 item', '1 item'],
  ['3 items, $45.00', ['45.00'], '13 items, $50.00', undefined],
  ['$45.00', ['45.00'], '$NaN', undefined],
  ['$45.00', ['45.00'], '$45.000001', undefined],
])('"%s" with %j observed reads in "%s" as %s', (literal, observed, page, text) => {
  expect(replacementsIn([page], literal, observed)[0]?.text).toBe(text);
});

test('a replay tells changed data from a defect', async () => {
  const page = (total: string, shipping: string, rows: string[], message: string) =>
    `<p id="total">Total ${total}</p><p id="shipping">${shipping}</p><p id="owner">${rows[0]}</p><p role="alert">${message}</p>
     <ul>${rows.map((row) => `<li>${row}`).join('')}</ul>`;
  const checks: [string, string, object][] = [
    ['There is a total.', 'text', { expected: 'Total 8:30' }],
    ['Shipping is $5.', 'text', { target: '#shipping', expected: '$5.00' }],
    ['People are listed.', 'count', { target: 'li', expected: 3 }],
    ['The owner shows.', 'text', { target: '#owner', expected: 'Ada' }],
    ['It confirms.', 'text', { target: '[role=alert]', expected: 'Saved' }],
    ['They are sorted.', 'order', { target: 'li', expected: ['Ada', 'Grace'] }],
  ];
  const criteria = checks.map(([text]) => text);
  const routes = { '/': page('8:30', '$5.00', ['Ada', 'Grace', 'Linus'], 'Saved') };
  const { check, gateway } = await sit(routes, { criteria, ticketText: criteria.join('\n') });
  for (const [at, [, kind, rest]] of checks.entries()) await check(kind, { criterion: at + 1, ...rest });
  await check('text', { criterion: 1, expected: 'Total 9:45' });
  const entries = [...gateway.evidence.entries];
  expect(entries.pop()).not.toHaveProperty('check.observed');

  const on = async (html: string) => {
    const replayed = await again((await serve({ '/': html })).url, entries, { checkMs: 50 });
    const said = [...replayed.criteria.values()];
    return said.map(({ outcome, cause, checks: [result] }) =>
      cause === 'data' ? (result!.moved!.expected ?? 'data') : outcome,
    );
  };
  expect(await on(page('10:30', '$6.00', ['Eve', 'Grace'], 'Oops'))).toEqual([
    'Total 10:30',
    'fail',
    '2',
    'Eve',
    'fail',
    'data',
  ]);
  expect(await on(page('NaN', '$5.00', ['undefined', 'Grace', 'Ada'], 'Saved'))).toEqual([
    'fail',
    'pass',
    'pass',
    'fail',
    'pass',
    'fail',
  ]);
});
