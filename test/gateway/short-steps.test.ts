import { expect, test } from 'vitest';
import { readSteps } from '../../src/gateway/case-steps.js';
import { toolsFor } from '../../src/gateway/toolset.js';
import { describeTarget } from '../../src/proof/locators/describe.js';
import { filledTarget } from '../../src/proof/locators/quotes.js';
import { selectorOf, targetOf } from '../../src/proof/locators/selector.js';
import { useGateway } from './setup.js';

const { sit } = useGateway();
const all = toolsFor({ criteria: ['It works.'], allowEvaluate: false });
const read = (...steps: unknown[][]) =>
  readSteps(steps, { inputOf: (name) => all.find((tool) => tool.name === name)?.input });

test.each<[unknown[], string, object]>([
  [['type', '#a', 5, { submit: true }], 'browser_type', { target: '#a', text: '5', submit: true }],
  [['type', '#a', ''], 'browser_type', { target: '#a', text: '' }],
  [['select', '#a', 'Tea'], 'browser_select_option', { target: '#a', values: ['Tea'] }],
  [['wait', 2], 'browser_wait_for', { time: 2 }],
  [['wait', 'Saved'], 'browser_wait_for', { text: 'Saved' }],
  [['handle_dialog', false], 'browser_handle_dialog', { accept: false }],
  [['read', 'n', '#a', 'number'], 'qa_read', { name: 'n', target: '#a', as: 'number' }],
  [['text', 'Saved'], 'qa_check', { kind: 'text', expected: 'Saved' }],
  [['text', 'Saved', { target: '#a' }], 'qa_check', { kind: 'text', target: '#a', expected: 'Saved' }],
  [['not text', '#a', 'Draft'], 'qa_check', { kind: 'text', target: '#a', expected: 'Draft', not: true }],
  [['check', 'count', 'li', 0], 'qa_check', { kind: 'count', target: 'li', expected: 0 }],
  [['accessible', '#a'], 'qa_check', { kind: 'accessible', target: '#a' }],
  [['order', 'li', ['A', 'B']], 'qa_check', { kind: 'order', target: 'li', expected: ['A', 'B'] }],
  [['request', 'POST /a', 201], 'qa_check', { kind: 'request', name: 'POST /a', expected: 201 }],
  [['aligned', '#a', '#b', 'top'], 'qa_check', { kind: 'aligned', target: '#a', other: '#b', expected: 'top' }],
  [['style', '#a', 'color', 'red'], 'qa_check', { kind: 'style', target: '#a', name: 'color', expected: 'red' }],
  [
    ['rule', 'a in b', { a: '#a', b: ['li', { all: true }] }],
    'qa_check',
    { kind: 'rule', expected: 'a in b', values: { a: { target: '#a' }, b: { target: 'li', all: true } } },
  ],
])('the step %j is a call of %s', (step, name, input) => expect(read(step)).toEqual([{ name, input }]));

test.each([[[]], [['not click', '#a']], [['finish']], [['click', '#a', '#b']], [['url', '#a', '/b']], [['toString']]])(
  'the step %j refuses its whole case',
  (step) => expect(() => read(['navigate', '/'], step)).toThrow('Step 2 is wrong, so none was taken'),
);

test.each([
  ["button 'Save'", "getByRole('button', { name: 'Save' })"],
  ['button ="Say \\"hi\\""', `getByRole('button', { name: 'Say "hi"', exact: true })`],
  ["dialog >> label 'Ann's >> name'", `getByRole('dialog').getByLabel("Ann's >> name")`],
  ["placeholder 'Find'", "getByPlaceholder('Find')"],
  ["row 'A' has 'B' >> nth=0", "getByRole('row', { name: 'A' }).filter({ hasText: 'B' }).first()"],
  ["alert 'Saved'", "getByRole('alert').filter({ hasText: 'Saved' })"],
  ["li has ='Tea'", "locator('li').filter({ has: getByText('Tea', { exact: true }) })"],
  ['table >> button', "locator('table').locator('button')"],
  [
    'dialog > input[name=row] >> nth=0',
    "locator(':is(dialog,[role=dialog],[role=alertdialog]) > input[name=row]').first()",
  ],
  ['link[rel=icon], .row, [title="a row"], tab-bar', `locator('link[rel=icon], .row, [title="a row"], tab-bar')`],
])('the target %s is %s', (short, long) => expect(selectorOf(short)).toBe(selectorOf(long)));

// Read as something that matches nothing, each would make a check of absence hold.
test.each(["input 'Email'", "buton 'Save'", "dialog button 'Save'", "button 'a' or 'b'", "button ''"])(
  'the target %s is refused',
  (target) => expect(() => selectorOf(target)).toThrow('not a valid target'),
);

test.each(['main heading', 'nav link', 'row:has(b) >> button', "tabpanel h3 has 'Dune'"])(
  'the role within the CSS %s is refused',
  (target) => expect(() => selectorOf(target)).toThrow('Join a role to the rest with >>'),
);

test.each(['text=Add a row', '//row', 'css=dialog input', 'p:has-text("one row")'])('%s stays as it is', (target) =>
  expect(selectorOf(target)).toBe(target),
);

test('a target with many apostrophes and no closing quote is refused, without trying each way to read them', () => {
  expect(() => selectorOf(filledTarget(`input "${"it's ".repeat(100)}`, String))).toThrow('not a valid target');
});

test('a filter by text reads as words in a report', () => {
  expect(describeTarget(targetOf(".card has 'Dune' >> button 'Edit'"))).toBe('button "Edit" in .card with "Dune"');
});

test('a case in short steps is recorded just as one in long steps is', async () => {
  const page = {
    '/': `<label>Search <input oninput="for (const book of books.children) book.hidden = !book.textContent.includes(value)"></label>
      <ul id=books><li>Dune <button onclick="note.textContent = 'Lent'">Lend</button><li>Emma <button>Lend</button></ul><p role=status id=note>`,
  };
  const [short, long] = [await sit(page), await sit(page)];
  const reply = await short.call('qa_case', {
    criterion: 1,
    title: 'Lend',
    steps: [
      ['click', "listitem 'Dune' >> button 'Lend'"],
      ['not visible', "status 'Lent'"],
      ['type', "textbox 'Search'", 'Dune'],
      ['not text', '#books', 'Emma'],
    ],
  });
  expect(reply).toMatch(/Check 1 FAILED[^]*Check 2 held/);
  await long.call('qa_case', {
    criterion: 1,
    title: 'Lend',
    steps: [
      { tool: 'click', target: "getByRole('listitem').filter({hasText:'Dune'}).getByRole('button',{name:'Lend'})" },
      { tool: 'check', kind: 'visible', not: true, target: "getByRole('status').filter({hasText:'Lent'})" },
      { tool: 'type', target: "getByRole('textbox',{name:'Search'})", text: 'Dune' },
      { tool: 'check', kind: 'text', not: true, target: '#books', expected: 'Emma' },
    ],
  });
  expect(short.gateway.evidence.entries).toEqual(long.gateway.evidence.entries);
});

test('a snapshot of a target that is missing or ambiguous says so in the words that were given', async () => {
  const { call } = await sit({ '/': '<p>One<p>Two' });
  expect(await call('browser_snapshot', { target: "dialog 'Edit'" })).toContain(`"dialog 'Edit'" matches no element`);
  expect(await call('browser_snapshot', { target: 'p' })).toContain('"p" matches 2 elements');
  expect(await call('browser_snapshot', { target: "p has 'Two'" })).toContain('Two');
});

test('of several matches, an action takes the only one whose whole name was given', async () => {
  const { call, gateway } = await sit({
    '/': `<button>Delete all</button><button>Delete</button><button>Edit</button><button>Edit</button>
      <label>Last name <input></label><label>Name <input></label>`,
  });
  await call('browser_click', { target: "button 'Delete'" });
  await call('browser_type', { target: "label 'Name'", text: 'Ann' });
  for (const target of ["button 'Edit'", "button 'Del'"])
    expect(await call('browser_click', { target })).toContain('matches 2 elements');
  expect(gateway.evidence.steps.slice(1).map(({ text }) => text)).toEqual([
    expect.stringMatching(/button "Delete"$/),
    expect.stringMatching(/"Ann".*"Name"$/),
  ]);
});

test.each(["button '{{a}}'", 'button has "{{a}}"', "getByText('{{a}}')", "button:has-text('{{a}}')"])(
  'a remembered value stays text in the target %s',
  async (target) => {
    const words = `Say "hi" \\ or 'bye' >> button 'Delete`;
    const { call } = await sit({
      '/': `<input value="${words.replaceAll('"', '&quot;')}"><button>Delete</button>
        <button onclick="document.title = 'Said'">${words.replaceAll('>', '&gt;')}</button>`,
    });
    const steps = [
      ['read', 'a', 'input'],
      ['click', target],
      ['title', 'Said'],
    ];
    expect(await call('qa_case', { criterion: 1, title: 'Say', steps })).toContain('Check 1 held');
  },
);
