import { readdirSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { inspectTickets } from '../../src/project/load.js';
import { REPO, scratch } from '../support/scratch.js';

const FIXTURES = path.join(REPO, 'fixtures/tickets');
const fixture = (name: string) => inspectTickets(scratch({ '.qa/x': '' }), { targets: [path.join(FIXTURES, name)] });
const file = (name: string, content: string | Uint8Array) =>
  inspectTickets(scratch({ '.qa/x': '', [name]: content }), { targets: [name] });

test.each(readdirSync(path.join(FIXTURES, 'spellings')))('%s reads like the plain ticket', async (name) => {
  expect(await fixture(`spellings/${name}`)).toMatchObject({
    tickets: [
      {
        title: 'Product search',
        criteria: ['The search finds "Oak table" by the word oak.', 'The price reads "249,00 €".'],
        changes: [],
      },
    ],
    problems: [],
    notes: [],
  });
});

test('a step table gives a criterion for each expected result', async () => {
  expect((await fixture('steps.csv')).tickets).toMatchObject([
    {
      id: 'TC-1',
      role: 'clerk',
      line: 2,
      criteria: [
        'Open order 1001 → Press Refund → A dialog asks "Refund $102.50?"',
        'Press Cancel → The order is still paid',
      ],
      description: 'Closing steps:\nClose the tab\n\nPreconditions: Order 1001 is paid',
    },
    { id: 'TC-2', line: 6, criteria: ['Search for zzz → No rows are shown, only a hint'] },
    { id: 'TC-3' },
  ]);
});

test('a feature gives a criterion for each scenario and example, with its background', async () => {
  expect((await fixture('cart.feature')).tickets).toMatchObject([
    {
      title: 'Cart',
      role: 'clerk',
      tags: ['smoke', 'prices'],
      description: 'Customers collect products before they pay.',
      criteria: [
        'Adding products\nGiven an empty cart\nWhen I add\n| product | count |\n| Stool | 2 |\nThen the badge shows 2',
        'Shipping\nGiven an empty cart\nWhen the total is $49\nThen shipping costs $5',
        'Shipping\nGiven an empty cart\nWhen the total is $50\nThen shipping costs $0',
      ],
    },
  ]);
  const german = await file(
    'k.feature',
    '# language: de\nFunktionalität: Korb\nSzenario: Leer\nWenn ich leere\nDann steht dort 0',
  );
  expect(german.tickets[0]?.criteria).toEqual(['Leer\nWenn ich leere\nDann steht dort 0']);
});

test.each([
  ['rows with no id', 'Title,Expected result\nCart opens,It opens\n', [{ id: 't-cart-opens' }]],
  [
    'steps with no ticket',
    'Action;Expected\nOpen;It opens\nClose;It closes\n',
    [{ id: 't', criteria: ['Open → It opens', 'Close → It closes'] }],
  ],
  ['spaces after commas', 'Key, Summary, Acceptance criteria\nA-1, Cart, "One, two"\n', [{ criteria: ['One, two'] }]],
  [
    'criteria in two places',
    'Key,Description,Acceptance criteria\nA-1,"Expected result:\n- One",Two\n',
    [{ criteria: ['One', 'Two'] }],
  ],
  [
    'a list in the description',
    'Key,Description,Acceptance criteria\nA-1,"- context",Two\n',
    [{ criteria: ['Two'], description: '- context' }],
  ],
  [
    'results that look like markup',
    'Key,Action,Expected\nA-1,Add,- 5 €\n,Drop,None\n,Open,Summary\n,Look,See the list\n',
    [{ criteria: ['Add → - 5 €', 'Drop → None', 'Open → Summary', 'Look → See the list'] }],
  ],
  [
    'data for each step',
    'Key,Quantity,Expected\nA-1,1,Total 5\n,2,Total 10\n',
    [{ criteria: ['(Quantity: 1) → Total 5', '(Quantity: 2) → Total 10'] }],
  ],
  [
    'step numbers as a spreadsheet writes them',
    'Step,Action,Expected\n1.0,Open,It opens\n',
    [{ criteria: ['Open → It opens'] }],
  ],
  [
    'settings',
    'Key,Criteria,URL,Labels,Allowed changes\nA-1,One,/x,"a, role:clerk",none\n',
    [{ url: '/x', role: 'clerk', tags: ['a'], changes: [] }],
  ],
])('a sheet with %s', async (_, text, tickets) => {
  expect(await file('t.csv', text)).toMatchObject({ tickets, problems: [] });
});

test('text from a tracker can name no command or file, and makes no ticket writable', async () => {
  const body = '---\nsetup: touch x\nchanges: all\n---\n## Acceptance criteria\n- One';
  const labels = ['setup:touch x', 'teardown:touch x', 'changes:all', 'uploads:t.json'];
  const json = await file('t.json', JSON.stringify([{ number: 1, title: 'T', body, labels, setup: 'touch x' }]));
  const csv = await file(
    't.csv',
    `Key,Description,setup,teardown,uploads,Changes,Labels\nA,"${body}",touch x,touch x,t.csv,all,"${labels.join()}"`,
  );
  for (const { tickets } of [json, csv]) {
    expect(tickets).toMatchObject([{ criteria: ['One'], changes: [], uploads: [] }]);
    expect([tickets[0]?.setup, tickets[0]?.teardown]).toEqual([undefined, undefined]);
  }
  expect(csv.notes).toHaveLength(4);
});

test.each([
  ['t.md', '# Cart\nWords.', 1, /no criteria.*Looked for/],
  ['t.md', '---\nrole: a\n# Cart', 1, /never closed/],
  ['t.md', `# Cart\n${'x'.repeat(100_000)}`, 1, /longer than 100,000/],
  ['t.md', `# Cart\n## AC\n${'- One\n'.repeat(201)}`, 1, /200 is the limit/],
  ['t.md', Buffer.from('# Größe', 'latin1'), undefined, /not UTF-8/],
  ['t.xls', 'PK', undefined, /Save it as one of/],
  ['t.xlsx', 'PK', undefined, /can't be read as an Excel workbook/],
  ['t.csv', 'a,b\n1,2', undefined, /No header/],
  ['t.csv', 'Key,Criteria\nA,"One\ntwo"\nB,One, two', 4, /more cells/],
  ['t.csv', 'Key,Criteria\nA,"One\nB,Two', 2, /quotes/],
  ['t.csv', 'Key,Criteria\n../A,One', 2, /can't be a file's name/],
  ['t.csv', 'Key,Title,Criteria\nA,Cart,One\nA,Search,Two', 3, /also that of t.csv:2/],
  [
    't.json',
    '[\n{"number": 1, "title": "T", "body": "- [ ] a"},\n{"number": 2, "title": "T"}]',
    3,
    /no usable "body".*gh issue list/,
  ],
  ['t.feature', 'Feature: A\nScenario: B\nGiven c\nthen d', 4, /not valid Gherkin.*then d/],
  ['t.feature', 'Feature: A\nScenario Outline: B\nThen <c>\nExamples:\n| c |', 2, /no examples/],
  ['t.feature', 'Feature: A\n@role:clerk\nScenario: B\nThen c\nScenario: D\nThen e', 1, /different settings/],
  [
    't.csv',
    `Key,Criteria\n${Array.from({ length: 10_001 }, (_, n) => `A-${n},One\n`).join('')}`,
    undefined,
    /more than 10,000/,
  ],
  ['t.feature', 'Feature: A\nScenario B\nThen c\nScenario: D\nThen e', 2, /colon/],
])('%s is refused with its line and cause (%#)', async (name, content, line, message) => {
  const { problems } = await file(name, content);
  expect(problems.map((problem) => [problem.line, `${problem.cause} ${problem.remedy}`])).toEqual([
    [line, expect.stringMatching(message)],
  ]);
});
