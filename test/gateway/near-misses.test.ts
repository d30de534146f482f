// Checks on pages that differ only a little from what they expect, or have it in another form.
import { expect, test } from 'vitest';
import { serve } from '../support/browser.js';
import { PAGE, useOneCase } from './one-case.js';

const { tryCase, agentAt } = useOneCase();
const NO_DUNE = ['not text', 'Dune'];

test.each([
  '<a onclick="" style="cursor: pointer"><b>Delete</b></a>',
  '<details><summary>Delete</summary></details>',
  '<button aria-label="Remove item">Delete</button>',
  '<button aria-hidden=true>Delete</button>',
  '<iframe srcdoc="<input type=submit value=Delete>"></iframe>',
])('%s is a control named Delete', async (html) => {
  const { reply } = await tryCase(html, [
    ['control', ['Delete']],
    ['not control', ['Delete']],
  ]);
  expect(reply).toMatch(/Check 1 held[^]*Check 2 FAILED/);
});

test.each([
  '<p>Delete</p>',
  '<div style="cursor: pointer"><h3>Dune</h3><p>Ask a librarian to <b>delete</b> a loan that is wrong.</p></div>',
  '<iframe hidden srcdoc="<button>Delete</button>"></iframe>',
])('%s is none', async (html) => {
  expect((await tryCase(html, [['not control', ['Delete']]])).reply).toContain('Check 1 held');
});

test('an absence is refused once where a frame has the target', async () => {
  const { reply } = await tryCase('<iframe srcdoc="<button>Delete</button>"></iframe>', [
    ['not visible', "button 'Delete'"],
  ]);
  expect(reply).toContain('though the page showed button "Delete" in a frame');
});

test.each([
  '<input id=f value=Dune>',
  '<textarea id=f>Dune</textarea>',
  '<select id=f><option>Emma<option>Dune</select>',
])('a text is not absent from %s, and one that is absent from its page says that the field has it', async (html) => {
  const { reply } = await tryCase(html, [NO_DUNE, ['not text', '#f', 'Dune']]);
  expect(reply).toMatch(/Check 1 held.*a field has it[^]*Check 2 could not be evaluated.*Use kind value/);
});

test('a password gives no such answer', async () => {
  expect((await tryCase('<input type=password value=Dune>', [NO_DUNE])).reply).not.toContain('a field has it');
});

test.each([
  ['4111111111111111', '4111 1111 1111 1111', 'FAILED'],
  ['4111-1111-1111-1111', '4111111111111111', 'FAILED'],
  ['•••• •••• •••• 1111', '4111111111111111', 'held'],
  ['94111111111111111', '4111111111111111', 'held'],
  ['12 34', '1234', 'held'],
])('on a page with %s, the absence of %s has %s', async (shown, number, outcome) => {
  expect((await tryCase(`<p>${shown}</p>`, [['not text', number]])).reply).toContain(`Check 1 ${outcome}`);
});

test.each([
  ['<button disabled><span>Save</span></button>', "text 'Save'", 'enabled', 'FAILED'],
  ['<button disabled><span>Save</span></button>', "text 'Save'", 'clickable', 'FAILED'],
  ['<button role=tab aria-selected=true><span>Loans</span></button>', "text 'Loans'", 'selected', 'held'],
  ['<div id=it><button disabled>Save</button></div>', '#it', 'enabled', 'FAILED'],
  ['<div id=it>Name <input aria-invalid=true></div>', '#it', 'invalid', 'held'],
  ['<div id=it><input><p>Dune</div>', '#it', 'empty', 'FAILED'],
  ['<div id=it aria-current=true><button>Edit</button></div>', '#it', 'selected', 'held'],
  ['<div id=it><input value=Dune></div>', '#it', 'empty', 'FAILED'],
  [
    '<div id=it role=checkbox aria-checked=mixed>All</div>',
    '#it',
    'unchecked',
    'FAILED. Expected: unchecked. Found: not unchecked',
  ],
  ['<button id=it hidden>Save</button>', '#it', 'enabled', 'could not be evaluated'],
])('of %s, the state of %s being %s has %s', async (html, target, state, outcome) => {
  expect((await tryCase(html, [['state', target, state]])).reply).toContain(`Check 1 ${outcome}`);
});

test('a message that is hidden has no colour, but has a display', async () => {
  const { reply } = await tryCase('<p id=it hidden style="color: red">Too short</p>', [
    ['style', '#it', 'color', 'red'],
    ['style', '#it', 'display', 'none'],
  ]);
  expect(reply).toMatch(/Check 1 could not be evaluated[^]*Check 2 held/);
});

test('an image that the app does not serve is neither visible nor gone', async () => {
  const { reply } = await tryCase('<img src=/missing.png alt=Cover width=90 height=90>', [
    ['visible', "img 'Cover'"],
    ['not visible', "img 'Cover'"],
  ]);
  expect(reply).toMatch(/Check 1 FAILED.*could not be loaded[^]*Check 2 FAILED/);
});

test.each([
  ['jo.ann@example.com', 'FAILED'],
  ['ann@example.com.au', 'FAILED'],
  ['Write to ann@example.com.', 'held'],
])('on a page with %s, a check for ann@example.com has %s', async (shown, outcome) => {
  expect((await tryCase(`<p>${shown}</p>`, [['text', 'ann@example.com']])).reply).toContain(`Check 1 ${outcome}`);
});

test.each([
  [['1:00 PM', '9:00 AM', '11:00 AM'], 'FAILED'],
  [['9:00 AM - 1:00 PM', '11:00 AM - 11:30 AM', '1:00 PM - 2:00 PM'], 'held'],
  [['11:00 - 12:00, Jan 5 2026', '9:00 - 10:00, Jan 6 2026'], 'held'],
  [['13:00', '9:00'], 'FAILED'],
  [['2 h', '30 min', '45 s'], 'FAILED'],
  [['45 min', '1 h 5 min', '2 hours'], 'held'],
  [['900K', '2M', '3M'], 'held'],
  [['2 MB', '1 GB'], 'held'],
  [['1 lb', '2 lbs'], 'held'],
  [['1st', '2nd', '10th'], 'held'],
  [['2 kg', '500 g'], 'could not be evaluated'],
])('that %j ascend has %s', async (items, outcome) => {
  const { reply } = await tryCase(`<ol><li>${items.join('<li>')}</ol>`, [['order', 'ol li', 'ascending']]);
  expect(reply).toContain(`Check 1 ${outcome}`);
});

test.each([
  ['<p id=it style="border: 0 solid red">A</p>', 'border-color', 'red', 'FAILED'],
  ['<p id=it style="border: 0 solid red; border-left-width: 2px">A</p>', 'border-color', 'red', 'held'],
  ['<p id=it style="outline: 2px none red">A</p>', 'outline-color', 'red', 'FAILED'],
  [
    '<p id=it style="color: red"><b style="color: #000">A</b> <i style="color: #000">B</i></p>',
    'color',
    'red',
    'FAILED',
  ],
  ['<s><span id=it>A</span></s>', 'text-decoration-line', 'none', 'FAILED'],
  ['<p id=it><s>A</s></p>', 'text-decoration-line', 'line-through', 'held'],
  ['<s><button id=it>A</button></s>', 'text-decoration-line', 'none', 'held'],
  ['<p style="opacity: 0.3"><span id=it>A</span></p>', 'opacity', '1', 'FAILED'],
])('a style is the one that shows: in %s, %s being %s has %s', async (html, name, value, outcome) => {
  expect((await tryCase(html, [['style', '#it', name, value]])).reply).toContain(`Check 1 ${outcome}`);
});

test("a field's attributes follow the user, and words are cut off by the box around them", async () => {
  const html = `<input id=tick type=checkbox checked><input id=name value=Dune>
    <p style="overflow: hidden; width: 50px; white-space: nowrap"><b id=short>A</b> <b id=long>very long title</b></p>`;
  const { reply } = await tryCase(html, [
    ['click', '#tick'],
    ['type', '#name', 'Emma'],
    ['not attribute', '#tick', 'checked'],
    ['attribute', '#name', 'value', 'Emma'],
    ['state', '#long', 'truncated'],
    ['not state', '#short', 'truncated'],
  ]);
  expect(reply.match(/Check \d held/g)).toHaveLength(4);
});

test('a row that says "No results" is not one result', async () => {
  const { reply } = await tryCase('<table><tr><td colspan=3>No results</table>', [['count', 'tbody tr', '>=1']]);
  expect(reply).toMatch(/Check 1 could not be evaluated.*spans the table/);
});

test.each([
  ['loans.csv', '', 'FAILED.*it is empty'],
  ['loans.csv', '<!DOCTYPE html><h1>Sign in', 'FAILED.*it is a web page'],
  ['loans.pdf', 'Error', 'FAILED.*not what its name says'],
  ['loans.xls', '<html><table>', 'held'],
  ['loans.csv', 'Title', 'held'],
])('a check of the name %s alone, on a file with "%s", has %s', async (name, content, outcome) => {
  const link = `<a download=${name} href="data:application/octet-stream,${encodeURIComponent(content)}">Export</a>`;
  const { reply } = await tryCase(link, [
    ['click', "link 'Export'"],
    ['download', { name }],
  ]);
  expect(reply).toMatch(new RegExp(`Check 1 ${outcome}`));
});

test.each([
  ['an outage', (_request, response) => void response.writeHead(503).end()],
  ['a lost connection', (request) => void request.socket.destroy()],
])('an image that is missing through %s is no fail', async (_, answer) => {
  const site = await serve({ '/': `${PAGE}<img src=/cover.png alt=Cover width=90 height=90>`, '/cover.png': answer });
  const steps = [
    ['navigate', '/'],
    ['visible', "img 'Cover'"],
    ['state', "img 'Cover'", 'loaded'],
  ];
  const reply = await (
    await agentAt(site.url, { checkMs: 300 })
  ).call('qa_case', { criterion: 1, title: 'Try', steps });
  expect(reply).toMatch(/Check 1 could not be evaluated[^]*Check 2 could not be evaluated/);
});

test.each([
  ['$1,000.00', '$1,000', 'FAILED'],
  ['$1,000', '$1000.00', 'FAILED'],
  ['12,00 €', '12 €', 'FAILED'],
  ['$1,000.50', '$1,000', 'held'],
  ['$1,000,000', '$1,000', 'held'],
  ['10 books', '10.00', 'held'],
])('on a page with %s, the absence of the amount %s has %s', async (shown, amount, outcome) => {
  expect((await tryCase(`<p>${shown}</p>`, [['not text', amount]])).reply).toContain(`Check 1 ${outcome}`);
});

test('what a native alert said is not absent, unless it only has to be gone, and is not on the page either', async () => {
  const { reply } = await tryCase(`<button onclick="alert('Dune is lent')">Go</button>`, [
    ['click', "button 'Go'"],
    NO_DUNE,
    [...NO_DUNE, { during: 'now' }],
    ['text', 'Dune'],
  ]);
  expect(reply).toMatch(
    /Check 1 FAILED.*a native alert said "Dune is lent"[^]*Check 2 held[^]*Check 3 FAILED[^]*kind dialog/,
  );
});

test.each([
  ['filter: blur(4px)', /Check 1 FAILED.*only blurred[^]*Check 2 FAILED/],
  ['filter: blur(0.5px)', /Check 1 held[^]*Check 2 FAILED/],
])('words under %s can be read only if they are sharp enough, and are never absent', async (style, outcomes) => {
  const { reply } = await tryCase(`<div style="${style}"><p>Dune</p></div>`, [['text', 'Dune'], NO_DUNE]);
  expect(reply).toMatch(outcomes);
});

const PICTURE = 'position: absolute; inset: 0; background: #123';
test.each([
  ['<p style="color: #fff">Dune</p>', false],
  ['<div style="background: #222"><p><b style="color: #242424">Dune</b></p></div>', false],
  [
    '<button style="color: oklch(0.5 0.1 20); background: oklch(0.5 0.1 20)"><svg width=9 height=9></svg>Dune</button>',
    false,
  ],
  ['<p style="color: #ddd">Dune</p>', true],
  ['<p style="color: #fff; text-shadow: 0 0 2px #000">Dune</p>', true],
  ['<div style="background: linear-gradient(#000, #333) #fff"><p style="color: #fff">Dune</p></div>', true],
  ['<div style="background: rgb(0 0 0 / 0.2)"><p style="color: #000">Dune</p></div>', true],
  [
    `<div style="position: relative"><div style="${PICTURE}"></div><p style="position: relative; color: #fff">Dune</p></div>`,
    true,
  ],
  [
    `<style>#it::before { content: ''; z-index: -1; ${PICTURE} }</style><p id=it style="position: relative; color: #fff">Dune</p>`,
    true,
  ],
  ['<div style="background: #000; height: 2px"><p style="margin: 0; color: #000">Dune</p></div>', true],
  ['<style>html { color-scheme: dark }</style><p style="color: #fff">Dune</p>', true],
  ['<meta name=color-scheme content=dark><p style="color: #fff">Dune</p>', true],
])('the words of %s can be read: %s. They are not absent', async (html, isLegible) => {
  const { reply } = await tryCase(html, [['text', 'Dune'], NO_DUNE]);
  expect(reply).toMatch(isLegible ? /Check 1 held/ : /Check 1 FAILED.*in the colour of its background/);
  expect(reply).toContain('Check 2 FAILED');
});

test.each([
  ['<s>$20</s> $25', 25],
  ['$25 <span style="text-decoration: line-through">$20</span>', 25],
  ['<s>$20</s>', 20],
  ['$19<sup>99</sup>', 19.99],
  ['$1,019.<sup>99</sup>', 1019.99],
  ['1.019<sup>99</sup> €', 1019.99],
])('a rule reads %s as %d', async (price, number) => {
  const { reply } = await tryCase(`<p id=price>${price}</p>`, [
    ['rule', `a == ${number}`, { a: ['#price', 'number'] }],
  ]);
  expect(reply).toContain('Check 1 held');
});

test('prices are in the order of what they cost now', async () => {
  const list = '<ol><li>$10<li><s>$20</s> $5<li>$30</ol>';
  const { reply } = await tryCase(list, [
    ['order', 'ol li', 'ascending by number'],
    ['order', 'ol li', 'ascending'],
  ]);
  expect(reply).toMatch(/Check 1 FAILED[^]*Check 2 FAILED/);
});

test.each(['<p id=it class=error style="min-height: 20px"></p>', '<div id=it role=alert style="height: 20px"></div>'])(
  '%s is only the place for a message',
  async (html) => {
    const { reply } = await tryCase(html, [
      ['visible', '#it'],
      ['count', '#it', 1],
      ['not visible', '#it'],
    ]);
    expect(reply).toMatch(/Check 1 FAILED.*only an empty[^]*Check 2 FAILED[^]*Check 3 held/);
  },
);

test.each([
  ['<div id=it style="height: 90px"><svg></svg></div>', 'FAILED'],
  ['<div id=it style="position: fixed; inset: 0"></div>', 'FAILED'],
  ['<div id=it style="height: 90px"><svg><rect width=9 height=9 /></svg></div>', 'held'],
  ['<div id=it style="height: 90px; background: red"></div>', 'held'],
  ['<div id=it role=status style="height: 9px; border: 2px solid"></div>', 'held'],
  ['<style>#it::before { content: "\\f101" }</style><p id=it></p>', 'held'],
])('that %s shows has %s, and it is not absent', async (html, outcome) => {
  const { reply } = await tryCase(html, [
    ['visible', '#it'],
    ['not visible', '#it'],
  ]);
  expect(reply).toMatch(new RegExp(`Check 1 ${outcome}[^]*Check 2 FAILED`));
});

test('a field in a dialog that did not open has no value to check', async () => {
  const { reply } = await tryCase('<dialog><input id=it value=Dune></dialog>', [['value', '#it', 'Dune']]);
  expect(reply).toMatch(/could not be evaluated.*a dialog that is not open/);
});

test('that a text contains an empty one shows nothing', async () => {
  const { reply } = await tryCase('<input id=q>', [['rule', 'title.contains(q)', { title: 'h1', q: '#q' }]]);
  expect(reply).toContain('shows nothing: q is empty');
});
