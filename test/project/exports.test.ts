import { strToU8, zipSync } from 'fflate';
import Papa from 'papaparse';
import { expect, test } from 'vitest';
import { inspectTickets } from '../../src/project/load.js';
import { scratch } from '../support/scratch.js';

const read = (name: string, content: string | Uint8Array) =>
  inspectTickets(scratch({ '.qa/x': '', [name]: content }), { targets: [name] });
/** Rows are written with a bar between cells. */
const csv = (rows: string[]) => Papa.unparse(rows.map((row) => row.split('|')));

const TWO_STEPS = ['Open the cart → It is empty', 'Add a stool (2) → The badge shows 2'];
const step = (action: string, expected: string) =>
  `<step id="2" type="ValidateStep">${[action, expected].map((text) => `<parameterizedString isformatted="true">&lt;P&gt;${text}&lt;/P&gt;</parameterizedString>`).join('')}<description/></step>`;

const SHEETS: Record<string, [rows: string[], criteria: Record<string, string[]>]> = {
  'TestRail, a row for each step': [
    [
      'ID|Title|Expected Result|Steps|Steps (Additional Info)|Steps (Expected Result)|Steps (Status)|Steps (Step)',
      'C1|Cart||1. Open the cart\nExpected Result:\nIt is empty||It is empty|Failed|Open the cart',
      '||||2|The badge shows 2|Passed|Add a stool',
      'C2|Text|It closes|Press Close||||',
    ],
    { C1: TWO_STEPS, C2: ['Press Close → It closes'] },
  ],
  'TestRail, a row for each case': [
    [
      'ID|Title|Steps|Steps (Expected Result)|Steps (Step)',
      'C1|Cart||1. \n2. It is empty\n3. |1. Sign in\n2. Open the cart\n3. Leave',
      'C2|Only the text|1. Open\nExpected Result:\nIt opens\n2. Close\nExpected Result:\nIt closes||',
    ],
    { C1: ['Sign in → Open the cart → It is empty'], C2: ['Open → It opens', 'Close → It closes'] },
  ],
  Xray: [
    [
      'Issue Id|Issue key|Issue type|Test Summary|Action|Data|Result|Gherkin definition',
      '1||precondition|Signed out||||',
      '2||test|Cart|Open the cart||It is empty|',
      '2||||Add a stool|2|The badge shows 2|',
      '3|S-9|test|Sum||||@smoke\nGiven a stool\nThen the total is 5',
    ],
    { 2: TWO_STEPS, 'S-9': ['Given a stool\nThen the total is 5'] },
  ],
  'Xray through Jira': [
    [
      'Summary|Issue key|Issue id|Custom field (Manual Test Steps)',
      'Cart|S-1|10|[{"index":1,"fields":{"Action":"Open the cart","Data":"","Expected Result":"It is empty"}},{"index":2,"step":"Add a stool","data":"2","result":"The badge shows 2"}]',
    ],
    { 'S-1': TWO_STEPS },
  ],
  'Zephyr Scale': [
    [
      `Key|Name|${['Step', 'Test Data', 'Expected Result'].map((name) => `Test Script (Step-by-Step) - ${name}`).join('|')}|Test Script (Plain Text)|Test Script (BDD)`,
      'S-T1|Cart|<p>Open the cart</p>||It is empty||',
      '||Add a stool|2|The badge shows 2||',
      'S-T2|Sum|||||When I add\nThen it grows',
      'S-T3|Plain||||Press Close\nExpected result: It closes|',
      'S-T4|Steps only||||- Open\n- Close|',
    ],
    { 'S-T1': TWO_STEPS, 'S-T2': ['When I add\nThen it grows'], 'S-T3': ['It closes'], 'S-T4': [] },
  ],
  Qase: [
    [
      'v2.id|title|steps_type|steps_actions|steps_result|steps_data|suite|suite_without_cases',
      '||||||Shop|1',
      '1|Cart|classic|1. "Open the cart"\n2. "Add a stool"\n|1. "It is empty"\n2. "The badge shows 2"|1. ""\n2. "2"|Shop|',
      '2|List|classic|1. "Press \\"New\\""|1. "1. A list opens.\\n2. It is sorted."|1. ""|Shop|',
      '3|Sum|gherkin|1. When I add\n2. Then it grows|1. ""\n2. ""|1. ""\n2. ""|Shop|',
    ],
    {
      1: TWO_STEPS,
      2: ['Press "New" → A list opens.', 'Press "New" → It is sorted.'],
      3: ['When I add\nThen it grows'],
    },
  ],
  'Azure Test Plans': [
    [
      'ID|Work Item Type|Title|Test Step|Step Action|Step Expected|Area Path|State',
      '7|Test Case|Cart||||Shop|Design',
      '9|Shared Steps|Sign in|1||||',
      '|||2|Type <script>x</script>|It is shown as typed||',
    ],
    { 7: ['Sign in → Type <script>x</script> → It is shown as typed'] },
  ],
  'an Azure DevOps query': [
    [
      'ID|Work Item Type|Title|Acceptance Criteria|Steps',
      '1|User Story|Cart|<div><ul><li>Tax &amp; fees&nbsp;show</li><li>2 &lt; 3</li></ul></div>|',
      `2|Test Case|Open||<steps id="0" last="2">${step('Open', 'A &amp;amp; B')}</steps>`,
    ],
    { 1: ['Tax & fees show', '2 < 3'], 2: ['Open → A & B'] },
  ],
  Linear: [
    ['ID|Team|Title|Description|Cycle Number', "E-1|Web|Cart|'- [ ] One\n- [ ] Two|4", 'E-2|Web|Crash|It broke.|4'],
    { 'E-1': ['One', 'Two'], 'E-2': [] },
  ],
  'a title row and a header for each case': [
    [
      '»|A-1 :: Cart||Fail',
      '#|Action|Expected|Why it broke',
      '1|Open|It opens|',
      '2|Pay|It is paid|Never built',
      '3|Leave||',
      '»|A-2 :: Search||',
      '#|Action|Expected|Why it broke',
      '1|Search|It finds|No index',
    ],
    { 'A-1': ['Open → It opens', 'Pay → It is paid'], 'A-2': ['Search → It finds'] },
  ],
  'labelled rows above each case': [
    [
      'Test case ID|A-1|Tester|Kim',
      'Title|Cart||',
      'Action|Expected result||',
      'Open|It opens||',
      '|||',
      'Test case ID|A-2|Tester|Kim',
      'Title|Search||',
      'Action|Expected result||',
      'Search|It finds||',
    ],
    { 'A-1': ['Open → It opens'], 'A-2': ['Search → It finds'] },
  ],
  'ids that number the steps, and a slip in a header': [
    [
      'Release 4|||',
      'Cart|||',
      'ID|Action|Data|Expectd',
      '1|Open||It opens',
      'Search|||',
      'ID|Action|Data|Expected',
      '1|Search||It finds',
    ],
    { 't-cart': [], 't-search': ['Search → It finds'] },
  ],
  'title rows under one header': [
    ['Step|Action|Expected', 'A-1: Cart||', '1|Open|It opens', 'Search works||', '1|Search|It finds'],
    { 'A-1': ['Open → It opens'], 't-search-works': ['Search → It finds'] },
  ],
  'a header on each printed page': [
    ['Action|Expected', 'Open|It opens', 'Wait|', 'Action|Expected', 'Close|It closes'],
    { t: ['Open → It opens', 'Wait → Close → It closes'] },
  ],
  'a sentence above a list': [
    ['Key|Action|Expected', 'A|Save|The order is saved.\n- A toast shows\n- The list grows'],
    { A: ['Save → The order is saved.', 'Save → A toast shows', 'Save → The list grows'] },
  ],
  'steps side by side': [
    ['Key|Step 1|Expected 1|Step 2|Expected 2', 'A|Open|It opens|Close|It closes'],
    { A: ['Open → It opens', 'Close → It closes'] },
  ],
  'a result that is a verdict': [
    ['Key|Description|Action|Result', 'A|Expected result: It opens|Open|Passed', 'B|Words|Close|Fail - it hangs'],
    { A: ['It opens'], B: [] },
  ],
  'an empty criteria field': [
    ['Key|Description|Acceptance criteria', 'A|## Definition of done\n- Code reviewed|', 'B||One'],
    { A: [], B: ['One'] },
  ],
};

test.each(Object.entries(SHEETS))('%s', async (_, [rows, criteria]) => {
  const { tickets, problems } = await read('t.csv', csv(rows));
  expect(problems).toEqual([]);
  expect(Object.fromEntries(tickets.map((ticket) => [ticket.id, ticket.criteria]))).toEqual(criteria);
  expect(JSON.stringify(tickets)).not.toMatch(/Never built|No index|Failed|Kim/);
});

test("Xray's preconditions are told by their words", async () => {
  const rows = [
    'Issue Id|Issue type|Summary|Action|Result|Precondition',
    '1|precondition|Signed out|||',
    '2|test|Cart|Open|It opens|1',
  ];
  expect((await read('t.csv', csv(rows))).tickets[0]?.description).toContain('Precondition: Signed out');
});

test.each([
  '## Definition of done',
  '### Definition of Done',
  '**DoD**',
  '## PR checklist',
  'Definition of done (team):',
])('under empty criteria, %s gives none', async (heading) => {
  const { problems } = await read('t.md', `# Cart\n## Acceptance criteria\n\n${heading}\n- [ ] Code reviewed`);
  expect(problems).toMatchObject([{ cause: expect.stringContaining('has no criteria') }]);
});

function workbook(sheets: Record<string, string[]>, merged = ''): Uint8Array {
  const cell = (text: string, column: number, row: number) => {
    const place = `r="${'ABCDEFGH'[column]}${row + 1}"`;
    if (/^[\d.]+$/.test(text)) return `<c ${place}><v>${text}</v></c>`;
    return text && `<c ${place} t="inlineStr"><is><t>${text}</t></is></c>`;
  };
  const MAIN = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"';
  const RELATIONS = 'http://schemas.openxmlformats.org/officeDocument/2006/relationships';
  const names = Object.keys(sheets);
  const files = {
    'xl/workbook.xml': `<workbook ${MAIN} xmlns:r="${RELATIONS}"><sheets>${names.map((name, n) => `<sheet name="${name}" sheetId="${n + 1}" r:id="r${n}"/>`).join('')}</sheets></workbook>`,
    'xl/_rels/workbook.xml.rels': `<Relationships>${names.map((_, n) => `<Relationship Id="r${n}" Type="${RELATIONS}/worksheet" Target="worksheets/sheet${n + 1}.xml"/>`).join('')}</Relationships>`,
    ...Object.fromEntries(
      Object.values(sheets).map((rows, n) => [
        `xl/worksheets/sheet${n + 1}.xml`,
        `<worksheet ${MAIN}><sheetData>${rows
          .map(
            (row, at) =>
              `<row r="${at + 1}">${row
                .split('|')
                .map((text, column) => cell(text, column, at))
                .join('')}</row>`,
          )
          .join('')}</sheetData>${merged && `<mergeCells><mergeCell ref="${merged}"/></mergeCells>`}</worksheet>`,
      ]),
    ),
  };
  return zipSync(Object.fromEntries(Object.entries(files).map(([name, xml]) => [name, strToU8(xml)])));
}

test('a result that is merged across steps follows the last step of each ticket', async () => {
  const rows = ['Key|Action|Expected', 'A|Open|It is saved', '|Save|', 'B|Press Enter|'];
  const { tickets } = await read('t.xlsx', workbook({ Cart: rows }, 'C2:C4'));
  expect(tickets.map(({ criteria }) => criteria)).toEqual([
    ['Open → Save → It is saved'],
    ['Press Enter → It is saved'],
  ]);
});

test('a workbook gives the tickets of every worksheet, and says what it skipped', async () => {
  const { tickets, notes, problems } = await read(
    't.xlsx',
    workbook({
      Cover: ['Release 4'],
      Cart: ['', 'Key|Action|Expected', 'A-1|Open|It opens', '|Add|0.15'],
      Search: ['#|Action|Expected', '1|Search|It finds'],
    }),
  );
  expect(problems).toEqual([]);
  expect(tickets).toMatchObject([
    { id: 'A-1', line: 3, criteria: ['Open → It opens', 'Add → 0.15'] },
    { id: 't-Search', criteria: ['Search → It finds'] },
  ]);
  expect(notes).toEqual([expect.stringMatching(/"Cover".*skipped/), expect.stringMatching(/:4: .*without its format/)]);
});
