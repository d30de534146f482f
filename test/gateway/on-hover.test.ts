// A control that a row shows under the pointer is on offer, so it must not pass for absent.
import { expect, test } from 'vitest';
import { serve } from '../support/browser.js';
import { useAgent } from './agent.js';

const { agentAt, again } = useAgent();
const DELETE = '<span class=actions><button>Delete</button></span>';
const files = (css: string, actions = DELETE) =>
  `<style>${css}</style><h1>Files</h1><a href=/help>Help</a><ul><li class=row>Notes ${actions}<li class=row>Plans</ul>`;
const FADES = '.actions { opacity: 0 } .row:hover .actions { opacity: 1 }';
const APPEARS = '.actions { display: none } .row:hover .actions { display: inline }';
const ABSENT = ['not visible', "button 'Delete'"];
const DOUBTED = /could not be evaluated.*shows on hover/;

async function tryCase(html: string, ...steps: unknown[][]) {
  const agent = await agentAt((await serve({ '/': html })).url, { checkMs: 300 });
  const reply = await agent.call('qa_case', { criterion: 1, title: 'Try', steps: [['navigate', '/'], ...steps] });
  return { ...agent, reply };
}

test.each([
  FADES,
  APPEARS,
  '.actions { visibility: hidden } .row:hover .actions, .row:focus-within .actions { visibility: visible }',
  '.row:not(:hover) button { display: none }',
  '@layer a { .actions { opacity: 0; &:is(:where(.row):hover *) { @media (hover: hover) { opacity: 100% } } } }',
])('a control is not absent under %s', async (css) => {
  expect((await tryCase(files(css), ABSENT)).reply).toMatch(DOUBTED);
});

test.each([
  ['a role hides it for good', files(`${FADES} button { display: none }`)],
  ['the hover only colours it', files('.actions { opacity: 0 } .row:hover .actions { color: red }')],
  ['the rule is for print', files('.actions { opacity: 0 } @media print { .row:hover .actions { opacity: 1 } }')],
  ['the rule is for others', files('.actions { opacity: 0 } .own:hover .actions { opacity: 1 }')],
  [
    'the rule is for a part of the browser',
    files('.actions { opacity: 0 } ::-webkit-scrollbar-thumb:hover, ::file-selector-button:hover { opacity: 1 }'),
  ],
  [
    'the rule has a namespace',
    files('@namespace svg url(http://www.w3.org/2000/svg); .actions { opacity: 0 } svg|a:hover { opacity: 1 }'),
  ],
  ['its dialog is closed', files(FADES, `<dialog>${DELETE}</dialog>`)],
])('it is absent where %s', async (_, html) => {
  expect((await tryCase(html, ABSENT)).reply).toContain('Check 1 held');
});

test.each([
  [ABSENT],
  [['count', "li >> button 'Delete'", 0]],
  [['not text', 'Delete']],
  [['not control', ['Delete']]],
  [['rule', 'n == 0 && m == 1', { n: ["button 'Delete'", 'count'], m: ['h1', 'count'] }]],
])('%j does not hold, live or in a replay', async (check) => {
  expect((await tryCase(files(APPEARS), check)).reply).toMatch(DOUBTED);
  const { reply, entries } = await tryCase(files(APPEARS, ''), check);
  expect(reply).toContain('Check 1 held');
  const broken = await serve({ '/': files(APPEARS) });
  expect((await again(broken.url, entries, { checkMs: 300 })).outcomes).toEqual(['broken']);
});

test('nor does it count as not clickable', async () => {
  expect((await tryCase(files(FADES), ['not state', "button 'Delete'", 'clickable'])).reply).toMatch(DOUBTED);
});

test('a tooltip is absent until the hover', async () => {
  const html = files(APPEARS, '<button>Share<span class=actions>Copies a link</span></button>');
  expect((await tryCase(html, ['not text', 'Copies a link'])).reply).toContain('Check 1 held');
});

test('a ticket about the hover itself can be tested, and a check that comes before it is told why it fails', async () => {
  const { reply } = await tryCase(
    files(FADES),
    [...ABSENT, { during: 'now' }],
    ['visible', "button 'Delete'"],
    ['hover', "li has 'Notes'"],
    ['visible', "button 'Delete'"],
  );
  expect(reply).toMatch(/Check 1 held[^]*Check 2 FAILED[^]*It shows on hover[^]*Check 3 held/);
});
