import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { readProse } from '../../src/project/tickets/formats/prose.js';

const read = (text: string) => readProse(text, 'document', 1);
const under = (text: string) => read(`# Cart\n\n## Acceptance criteria\n${text}\n`);

describe('under a criteria heading', () => {
  test.each([
    [
      'mixed markers',
      '+ One a\n2) Two b\na. Three c\n(iv) Four d\n☐ Five e\n– Six f\n-Seven g',
      ['One a', 'Two b', 'Three c', 'Four d', 'Five e', 'Six f', 'Seven g'],
    ],
    [
      'numbered criteria',
      'AC1: It opens.\n**AC-2:** It closes.\n- AC 3 - It hides.',
      ['It opens.', 'It closes.', 'It hides.'],
    ],
    [
      'numbers and signs that are no markers',
      '3.5 stars are shown.\n-5 is refused.\n2 items remain.\n> 5 rows scroll.',
      ['3.5 stars are shown.', '-5 is refused.', '2 items remain.', '> 5 rows scroll.'],
    ],
    [
      'markers from word processors',
      '1 - One\nA. Two\no\tThree\n1 - 5 are allowed.',
      ['One', 'Two', 'Three', '1 - 5 are allowed.'],
    ],
    [
      'bold numbered labels',
      '**AC1: Valid**\n- It applies.\n\n**AC2: It expires**',
      ['Valid: It applies.', 'It expires'],
    ],
    [
      'a paragraph after a nested list',
      '1. **Codes**\n   - They stack.\n\n   They expire.',
      ['Codes: They stack.', 'Codes: They expire.'],
    ],
    ['an indented list', '    - One\n    - Two', ['One', 'Two']],
    ['a quoted list', '> - One\n> - Two', ['One', 'Two']],
    ['bare lines', 'The cart opens\nThe badge hides', ['The cart opens', 'The badge hides']],
    ['bare lines in lower case', 'cart opens\nbadge hides', ['cart opens', 'badge hides']],
    [
      'wrapped lines',
      '- The badge shows\nthe count.\n- Die Liste zeigt\n  Preise an.',
      ['The badge shows the count.', 'Die Liste zeigt Preise an.'],
    ],
    ['a wrapped line in a lower-case item', '- badge shows the number\nof items', ['badge shows the number of items']],
    [
      'inline markup',
      '- `a*b` and <b>x</b> stay, as do a_b_c, 2*3*4, C:\\new and `<!-- c -->`',
      ['`a*b` and <b>x</b> stay, as do a_b_c, 2*3*4, C:\\new and `<!-- c -->`'],
    ],
    ['a link that looks like a box', '- [x](/close) closes it', ['[x](/close) closes it']],
    [
      'a nested list under a lead-in',
      '- The form shows:\n  - name\n  - e-mail\n- It saves.',
      ['The form shows: name', 'The form shows: e-mail', 'It saves.'],
    ],
    [
      'a nested list under a statement',
      '1. The badge shows 2.\n  - It is red.',
      ['The badge shows 2.', 'The badge shows 2: It is red.'],
    ],
    [
      'a nested list under a short statement',
      '- Dialog opens\n  - It has a title',
      ['Dialog opens', 'Dialog opens: It has a title'],
    ],
    ['a nested list under a name', '- Cart page\n  - It has a title', ['Cart page: It has a title']],
    ['a choice', '- The status is one of:\n  - Paid\n  - Open', ['The status is one of:\n- Paid\n- Open']],
    ['a sequence', '- Tabs come in this order:\n  1. Cart\n  2. Pay', ['Tabs come in this order:\n1. Cart\n2. Pay']],
    [
      'a lead-in about an order',
      '- On the order:\n  - Total is shown\n  - Tax is shown',
      ['On the order: Total is shown', 'On the order: Tax is shown'],
    ],
    [
      'sub-headings',
      '### Phone\n- It stacks.\n### Comments\n- They wrap.\n### Notes\n- Ask design',
      ['Phone: It stacks.', 'Comments: They wrap.'],
    ],
    [
      'sub-headings that are the criteria',
      '### The badge shows 2\n### The total is right',
      ['The badge shows 2', 'The total is right'],
    ],
    [
      'numbered sub-headings',
      '### AC1: Badge\nIt shows 2.\n### AC2: It hides when empty',
      ['Badge: It shows 2.', 'It hides when empty'],
    ],
    [
      'several sections',
      '- One\n## Notes\n- No\n## Acceptance criteria (mobile)\n- Two\n## Additional acceptance criteria\n- Three',
      ['One', 'mobile: Two', 'Three'],
    ],
    [
      'prose among items',
      'Agreed on Monday.\n\n- One\n\nThe page loads without errors.\n\nNote: not on tablets.\n- Two',
      ['One', 'The page loads without errors.', 'Two'],
    ],
    ['a demand before the items', 'The cart must open.\n- One', ['The cart must open.', 'One']],
    [
      'an item that reads like a lead-in',
      '- The task is shown as done when:\n  - it is ticked',
      ['The task is shown as done when: it is ticked'],
    ],
    ['an empty lead-in', 'The following must hold:\n- One', ['One']],
    ['a lead-in', 'As a clerk:\n- No delete button', ['As a clerk: No delete button']],
    ['a rule below an item', '- One\n---\n- Two', ['One', 'Two']],
    [
      'a code block in an item',
      '- The file reads:\n  ```\n  - a\n  ```\n- Two',
      ['The file reads:\n```\n- a\n```', 'Two'],
    ],
    [
      'scenarios',
      'Given a cart\nWhen I add\nThen it shows 1\nAnd it is red\nGiven none\nThen it hides',
      ['Given a cart\nWhen I add\nThen it shows 1\nAnd it is red', 'Given none\nThen it hides'],
    ],
    [
      'scenarios as items',
      '- **Angenommen** ein Korb\n- **Wenn** ich kaufe\n- **Dann** ist er leer',
      ['**Angenommen** ein Korb\n**Wenn** ich kaufe\n**Dann** ist er leer'],
    ],
    [
      'a step with "then" in it',
      'Given a cart\nWhen I add and then remove\nThen it is empty',
      ['Given a cart\nWhen I add and then remove\nThen it is empty'],
    ],
    [
      'items that start with When',
      '- When empty, it hides\n- When full, then it is red',
      ['When empty, it hides', 'When full, then it is red'],
    ],
    [
      'named scenarios',
      'Scenario: Add\n  When I add\n  Then it shows 1\n\nScenario 2: Drop\n  When I drop\n  Then it shows 0',
      ['Scenario: Add: When I add\nThen it shows 1', 'Scenario 2: Drop: When I drop\nThen it shows 0'],
    ],
    [
      'fenced Gherkin',
      '```gherkin\nFeature: Cart\nBackground:\n  Given a cart\nScenario: Add\n  When I add\n  Then it shows 1\n```',
      ['Scenario: Add: When I add\nThen it shows 1'],
    ],
    [
      'an outline',
      'Scenario Outline: Add\nWhen I add <n>\nThen it shows <n>\nExamples:\n| n |\n| 1 |',
      ['Scenario Outline: Add: When I add <n>\nThen it shows <n>\nExamples:\n| n |\n| 1 |'],
    ],
    [
      'a step table',
      '| Step | Action | Expected |\n|-|-|-|\n| 1 | Open | |\n| 2 | Add | Shows a \\| b |',
      ['Open → Add → Shows a | b'],
    ],
    [
      'a table of cases',
      '| Role | Sees |\n|-|-|\n| Clerk | Rename |\n| Admin | Delete |',
      ['Role: Clerk; Sees: Rename', 'Role: Admin; Sees: Delete'],
    ],
    ['a table about statuses', '| Status | Expected |\n|-|-|\n| Paid | Green |', ['Status: Paid → Green']],
    ['a table with no header', '| It opens |\n| It closes |', ['It opens', 'It closes']],
  ])('%s', (_, text, criteria) => expect(under(text).criteria).toEqual(criteria));

  test('prose that could go either way gets a note with its line', () => {
    const { notes, description } = under('Agreed on Monday.\n- One\n\nIt loads.');
    expect(notes.map(({ line }) => line)).toEqual([4, 7]);
    expect(description).toBe('Agreed on Monday.');
  });

  test('a list under a later heading of no known kind gets a note', () => {
    expect(under('- One\n## Edge cases\n- Two')).toMatchObject({ criteria: ['One'], notes: [{ line: 5 }] });
  });

  test('a code block that never closes is refused', () => {
    expect(under('- One\n```\nlog\n- Two').problems).toMatchObject([{ line: 5 }]);
  });
});

test.each([
  ['a label with its criterion', 'Cart\nAcceptance criteria: It opens.', ['It opens.']],
  ['a heading with its criterion', '# Cart\n## Expected result: It opens.', ['It opens.']],
  ['labels', 'Cart\n**AC:**\n- One\n**Mobile**\n- Two\n**Links:**\n- Figma', ['One', 'Mobile: Two']],
  ['a label with text after it', 'Cart\nExpected: It opens.\nActual: It crashes.', ['It opens.']],
  ['a label as an item', '# Cart\n- Owner: shop team\n- Acceptance criteria:\n  - One\n- Estimate: 3', ['One']],
  ['HTML', '<h1>Cart</h1>\n<h2>Acceptance criteria</h2>\n<ul>\n<li>One</li>\n</ul>', ['One']],
  ['checkboxes with no heading', '# Cart\nSome words.\n- [ ] One\n\n## Tasks\n- [ ] Write code', ['One']],
  ['a bare list', '# Cart\n- One\n- Two', ['One', 'Two']],
  ['requirements, if there is nothing else', '# Cart\n## Requirements\n- One', ['One']],
  ['a definition of done beside criteria', '# Cart\n## AC\n- One\n## Definition of done\n- Reviewed', ['One']],
  [
    'a scenario that is out of scope',
    '# Cart\n## AC\n- One\n## Out of scope\n### Scenario: Coupons\nWhen a\nThen b',
    ['One'],
  ],
  [
    'Jira lists and tables',
    'h1. Cart\n*Acceptance criteria*\n* Form:\n** name\n||Action||Expected||\n|Save|It closes|',
    ['Form: name', 'Save → It closes'],
  ],
  ['Jira numbers with no Jira heading', 'Cart\nAcceptance criteria:\n# One\n# Two', ['One', 'Two']],
  ['Jira code that closes after text', 'h1. Cart\n{code}a\nb{code}\nh2. AC\n* One', ['One']],
  ['only steps', '# Cart\nTo see it, do this:\n1. Open\n2. Click', []],
  ['only a placeholder', '# Cart\n## Acceptance criteria\n_No response_', []],
])('a ticket with %s', (_, text, criteria) => {
  expect(read(text)).toMatchObject({ title: 'Cart', criteria });
});

test('what is no criterion stays in the description as it was written', () => {
  const before = 'Some *text*  \nand more.\n\n\n    indented';
  const after = '## Notes\n* a_b\n\n```\n- log\n```';
  expect(read(`# Cart\n\n${before}\n\n## Acceptance criteria\n- One\n\n${after}\n`).description).toBe(
    `${before}\n\n${after}`,
  );
});

test('no word of a ticket is lost, and no list item under the heading is merged or left out', () => {
  const starts = [
    '- ',
    '  - ',
    '1. ',
    '    * ',
    '',
    '  ',
    '### ',
    '## ',
    'Given ',
    'When ',
    'Then ',
    '- [ ] ',
    '| a | ',
    '**',
    'Scenario: ',
    '\n',
  ];
  const line = fc.tuple(fc.constantFrom(...starts), fc.constantFrom('', '.', ':', ' |', '**'));
  fc.assert(
    fc.property(fc.array(line, { maxLength: 10 }), (lines) => {
      const { criteria, description } = under(lines.map(([start, end], n) => `${start}Word${n}x${end}`).join('\n'));
      for (const n of lines.keys()) expect(criteria.join() + description).toContain(`Word${n}x`);
    }),
    { seed: 1, numRuns: 400 },
  );
  fc.assert(
    fc.property(
      fc.array(fc.constantFrom('- ', '* ', '1. ', '2) ', '• ', '- [x] ', '\n- '), { minLength: 1 }),
      (markers) => {
        const items = markers.map((_, n) => `item ${n} holds`);
        expect(under(items.map((item, n) => markers[n] + item).join('\n')).criteria).toEqual(items);
      },
    ),
    { seed: 1, numRuns: 50 },
  );
});
