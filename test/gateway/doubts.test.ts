// Checks that hold, perhaps for another reason than the agent meant.
import { expect, test } from 'vitest';
import { serve } from '../support/browser.js';
import { PAGE, useOneCase } from './one-case.js';

const { tryCase, agentAt, again } = useOneCase();
const NO_DELETE = ['not visible', "button 'Delete'"];
const NO_CONTROL = ['not control', ['Delete']];
const GO = ['click', "button 'Go'"];
const go = (script: string) => `<button onclick="${script}">Go</button>`;
const icon = (name: string) => `<button><svg class="${name}" width=16 height=16></svg></button>`;
const rows = (attributes: string, script = '') =>
  `<section><div class=row ${attributes}>Dune</div><div class=row ${attributes}>Emma</div></section>
  <script>for (const row of document.querySelectorAll('.row')) { ${script} }</script>`;
const covered = (html: string) =>
  `<div style="position: relative">${html}<div style="position: absolute; inset: 0; background: #fff">Cookies?</div></div>`;
const closed = (html: string) =>
  `<div id=host></div><script>host.attachShadow({ mode: 'closed' }).innerHTML = '${html}'</script>`;
const STATES = '<select><option>Open<option>Paid</select>';
const rule = (expected: string) => ['rule', expected, { a: '#a' }];
const SEARCH = [['type', '#q', 'Dune'], GO];
const answers = (script: string) =>
  `<input id=q><p id=out></p><button id=b>Go</button><script>b.onclick = () => { ${script} }</script>`;
const says = (html: string) => answers(`out.innerHTML = '${html}'`);
const toast = (ms: number) =>
  answers(`out.innerHTML = '<b role=status>Added Dune</b>'; setTimeout(() => out.firstChild.remove(), ${ms})`);
const leadsTo = (html: string) => answers(`history.pushState(0, '', '/orders'); document.body.innerHTML = '${html}'`);
const PULSE = '<style>@keyframes pulse { to { opacity: 0.5 } } .pulse { animation: pulse 1s infinite }</style>';
const TABS = '<button id=all class=active>All</button><button>Read</button>';

test.each([
  [icon('lucide lucide-trash2'), [NO_DELETE], 'shows the icon .lucide-trash2'],
  [icon('fa fa-xmark'), [['not control', ['Remove']]], 'shows the icon .fa-xmark'],
  [icon('lucide-share-2'), [['count', "button 'Share'", 0]], 'shows the icon .lucide-share-2'],
  [icon('h-4 w-4'), [NO_CONTROL], 'there is a control with no name'],
  [rows('onmouseenter=""'), [NO_CONTROL], 'when the pointer is over "Dune"'],
  [rows('', 'row.addEventListener("mouseover", () => {})'), [NO_DELETE], 'when the pointer is over "Dune"'],
  [
    rows('', 'row.__reactProps$a = { onMouseEnter() {} }'),
    [['not visible', ".row:has-text('Emma') >> button 'Delete'"]],
    'when the pointer is over "Emma"',
  ],
  [covered('<button>Delete</button>'), [NO_DELETE], 'under something that covers it'],
  [covered('<p>Dune</p>'), [['not text', 'Dune']], 'under something that covers it'],
  [closed('<p>Dune</p>'), [['not text', 'Dune']], 'in a closed shadow root'],
  [closed('<button>Delete</button>'), [NO_DELETE], 'in a closed shadow root'],
  [closed('<button>Delete</button>'), [NO_CONTROL], 'in a closed shadow root'],
  ['<p>2 errors</p>', [['not text', 'error']], 'the page has "2 errors"'],
  ['<p id=found>1 entry</p>', [['not text', '#found', 'entries']], 'the page has "1 entry"'],
  [go("alert('No name')"), [GO, ['not visible', '.error']], 'a native alert said "No name"'],
  [go("window.open('/next')"), [GO, ['wait', { time: 0.5 }], ['not text', 'Dune']], 'opened /next in another tab'],
  [TABS, [['not state', '#all', 'selected']], 'says whether it is selected'],
  [TABS, [['not state', '#all', 'pressed']], 'says whether it is pressed'],
  ['<a id=on class="btn is-disabled" href=/next>On</a>', [['state', '#on', 'enabled']], 'calls it disabled'],
  ['<div id=on role=button data-disabled>On</div>', [['state', '#on', 'enabled']], 'calls it disabled'],
  [
    '<div style="background: #d00"><div><p id=note>Late</p></div></div>',
    [['not style', '#note', 'background-color', 'red']],
    'the div behind it is rgb(221, 0, 0)',
  ],
  ['<a href=/next>Favorites</a>', [['not control', ['Favorite']]], 'a control is named "Favorites"'],
  ['<p>Discount: - $5</p>', [['text', '$5']], 'only after a minus'],
  ['<p>Refund</p><p id=sum>− 5,00 €</p>', [['text', '#sum', '5,00 €']], 'only after a minus'],
  [says('No results for "Dune"'), [...SEARCH, ['text', 'Dune']], 'shows only in "No results for "Dune""'],
  [says('Dune is already lent'), [...SEARCH, ['visible', "text 'dune'"]], 'shows only in "Dune is already lent"'],
  [toast(5000), [...SEARCH, ['text', 'Dune']], 'shows only in a message'],
  [toast(100), [...SEARCH, ['wait', { time: 0.5 }], ['text', 'Dune']], 'shows only in a message'],
  ['<p>Total: $NaN</p>', [['text', 'Total']], 'it shows as "Total: $NaN"'],
  ['<p style="display: flex"><b>Total</b><b>$NaN</b></p>', [['text', 'Total']], 'it shows as "Total $NaN"'],
  ['<p id=due>Invalid Date</p>', [['visible', '#due']], 'it shows as "Invalid Date"'],
  ['<p><s>$20</s> $25</p>', [['text', '$20']], 'the amount is struck out'],
  [`${PULSE}<ol><li class=pulse></li><li class=pulse></li></ol>`, [['count', 'ol li', 2]], 'as placeholders do'],
  ['<img class=cover src=/next alt=Dune>', [['count', '.cover', '>=1']], 'could not be loaded'],
  [leadsTo('<h1>Page not found</h1>'), [GO, ['url', '/orders']], 'the page says "Page not found"'],
  [leadsTo(''), [GO, ['url', '/orders']], 'the page is blank'],
  ['<button id=on style="pointer-events: none">On</button>', [['state', '#on', 'enabled']], 'calls it disabled'],
  [STATES, [['visible', "text 'Paid'"]], 'is not chosen'],
  [STATES, [['count', "text ='Paid'", 1]], 'is not chosen'],
  ['<p id=a>Not Paid</p>', [rule('a.contains("Paid")')], 'only a piece'],
  ['<p id=a>13 items</p>', [rule('a.contains("3 items")')], 'only a piece'],
  ['<p id=a>Inactive</p>', [rule('a.lowerAscii().contains("active")')], 'only a piece'],
])('on %s, %j is refused once, and then stands with the doubt', async (html, steps, doubt) => {
  const { reply, evidence } = await tryCase(html, [...steps, steps.at(-1)]);
  const [refusal] = reply.split('Check 1 held');
  expect(refusal).toMatch(/It holds, though .*send the same check again/);
  expect(refusal).toContain(doubt);
  expect(evidence.checks.map(({ result }) => result.outcome)).toEqual(['held']);
  expect(evidence.checks[0]!.result.despite).toContain(doubt);
});

test.each([
  [icon('lucide-heart'), [NO_DELETE]],
  [icon('lucide-x'), [NO_DELETE]],
  [`${icon('h-4')}<button onclick="this.remove()">Delete</button>`, [['click', "button 'Delete'"], NO_DELETE]],
  [`<nav>${icon('h-4 w-4')}</nav>`, [NO_CONTROL]],
  [`<div hidden>${icon('lucide-trash')}</div>`, [NO_CONTROL]],
  [`<p id=own>Dune</p>${icon('lucide-trash')}`, [['not visible', "#own >> button 'Delete'"]]],
  ['<button aria-label=Pin><svg class=lucide-trash></svg></button>', [NO_DELETE]],
  [rows('onmouseenter=""'), [['hover', '.row:first-child'], NO_DELETE]],
  ['<p><a href=/a onmouseenter="">A</a><a href=/b onmouseenter="">B</a></p>', [NO_DELETE]],
  [covered('<p>Dunedin</p>'), [['not text', 'Dune']]],
  [closed('<p hidden>Dune</p>'), [['not text', 'Dune']]],
  ['<p>Terrors</p>', [['not text', 'error']]],
  [go("alert('Saved')"), [GO, NO_DELETE]],
  [go("window.open('/next')"), [GO, ['wait', { time: 0.5 }], ['navigate', '/'], ['not text', 'Dune']]],
  ['<button id=all>All</button><button aria-current=true>Read</button>', [['not state', '#all', 'selected']]],
  ['<button id=all aria-pressed=false>All</button>', [['not state', '#all', 'pressed']]],
  ['<button id=on class="disabled:opacity-50">On</button>', [['state', '#on', 'enabled']]],
  ['<div style="background: #00d"><p id=note>Late</p></div>', [['not style', '#note', 'background-color', 'red']]],
  ['<p>Lamp - $5</p>', [['text', '$5']]],
  ['<p>- $5</p><p>$5</p>', [['text', '$5']]],
  [says('Results for "Dune"<br>Dune'), [...SEARCH, ['text', 'Dune']]],
  [says('No results for "Dune"'), [...SEARCH, ['text', 'No results for "Dune"']]],
  [says('No results for "Emma"'), [...SEARCH, ['text', 'Emma']]],
  [says('Dune <b style="margin: 4px">Failed</b>'), [...SEARCH, ['text', 'Dune']]],
  [`${toast(5000)}<p>Dune</p>`, [...SEARCH, ['text', 'Dune']]],
  [toast(5000), [...SEARCH, ['text', 'Added Dune']]],
  ['<p>Total: NaN</p>', [['text', 'Total: NaN']]],
  ['<p style="display: flex"><b>Dune</b><b>1965</b><b>null</b></p>', [['text', 'Dune']]],
  ['<button>Use {{name}} in a template</button><button>Saved</button>', [['text', 'Saved']]],
  ['<p><s>$20</s> $25</p>', [['text', '$25']]],
  [`${PULSE}<ol><li class=pulse>Dune<li class=pulse>Emma</ol>`, [['count', 'ol li', 2]]],
  [leadsTo('<h1>Orders</h1>'), [GO, ['url', '/orders']]],
  [STATES, [['visible', "option 'Paid'"]]],
  [STATES, [['visible', "text 'Open'"]]],
  ['<p id=a>It is Paid.</p>', [rule('a.contains("Paid") && !a.contains("Open")')]],
  ['<p id=a>Unpaid</p>', [rule('!a.hasWords("paid") && a.hasWords("Unpaid")')]],
])('on %s, %j holds with no doubt', async (html, steps) => {
  const { reply } = await tryCase(html, steps);
  expect(reply).toContain('Check 1 held');
  expect(reply).not.toContain('though');
});

test.each([
  [{ errors: [{ message: 'No such book' }], data: null }, '"errors"'],
  [{ error: 'No such book' }, '"error"'],
  [{ success: false }, '"success": false'],
  [{ status: 'FAILED' }, '"status": "FAILED"'],
  [{ data: { id: 1 }, errors: [], error: null, ok: true, status: 'open' }, undefined],
  [[{ error: 'a row of a log' }], undefined],
])('a request that is answered 200 with %j is in doubt for %s', async (body, field) => {
  const { url } = await serve({
    '/': PAGE + go("fetch('/api').then((answer) => answer.json())"),
    '/api': (_request, response) => response.setHeader('content-type', 'application/json').end(JSON.stringify(body)),
  });
  const steps = [['navigate', '/'], GO, ['request', { name: 'GET /api', expected: 200 }]];
  const reply = await (await agentAt(url)).call('qa_case', { criterion: 1, title: 'Try', steps });
  expect(reply).toContain(field ? `It holds, though the body of its answer has ${field}.` : 'Check 1 held');
  expect(reply).not.toContain('No such book');
});

test.each([
  ['', '<a href=/next>Delete</a>', NO_DELETE, 'the page has a "Delete", which its target does not match'],
  ['', icon('lucide-trash'), NO_CONTROL, 'shows the icon .lucide-trash'],
  ['', covered('<p>Dune</p>'), ['not text', 'Dune'], 'under something that covers it'],
  ['<p>$5</p>', '<p>- $5</p>', ['text', '$5'], 'only after a minus'],
  ['<a id=on href=/next>On</a>', '<a id=on class=disabled href=/next>On</a>', ['state', '#on', 'enabled'], 'disabled'],
])('recorded on %j and replayed on %s, %j gives no pass', async (before, after, check, doubt) => {
  const { entries } = await tryCase(before, [check]);
  const { criteria } = await again((await serve({ '/': PAGE + after })).url, entries, { checkMs: 300 });
  expect(criteria.get(1)).toMatchObject({ outcome: 'broken', detail: expect.stringContaining(doubt) });
});

test.each([
  ['was stood by', icon('lucide-trash'), [NO_CONTROL, NO_CONTROL]],
  [
    'was no doubt to an agent whose target had matched',
    `${icon('h-4')}<button onclick="this.remove()">Delete</button>`,
    [['click', "button 'Delete'"], NO_DELETE],
  ],
  ['depends on the pointer', rows('onmouseenter=""'), [NO_CONTROL, NO_CONTROL]],
])('what %s does not break a replay', async (_what, html, steps) => {
  const { entries } = await tryCase(html, steps);
  expect((await again((await serve({ '/': PAGE + html })).url, entries)).outcomes).toEqual(['pass']);
});

test('a page that cannot be searched for doubts is one', async () => {
  const breaks =
    '<script>Object.defineProperty(HTMLElement.prototype, "onmouseenter", { get() { throw new Error("No") } })</script>';
  expect((await tryCase(breaks, [NO_CONTROL])).reply).toContain('It holds, though the page changed or did not answer');
});

test.each([
  [says('Dune'), says('No results for "Dune"'), [...SEARCH, ['text', 'Dune']]],
  [says('Dune'), toast(5000), [...SEARCH, ['text', 'Dune']]],
  [leadsTo('<h1>Orders</h1>'), leadsTo('<h1>Page not found</h1>'), [GO, ['url', '/orders']]],
  ['<p>Total: $5</p>', '<p>Total: $NaN</p>', [['text', 'Total']]],
])('a feature that worked as %s and breaks as %s does not replay as a pass', async (before, after, steps) => {
  const { entries } = await tryCase(before, steps);
  const on = async (html: string) => (await again((await serve({ '/': PAGE + html })).url, entries)).outcomes;
  expect([await on(before), await on(after)]).toEqual([['pass'], ['broken']]);
});

test('a page that is blank only until its timer has fired raises no doubt about its address', async () => {
  const late = answers(
    "history.pushState(0, '', '/orders'); document.body.innerHTML = ''; setTimeout(() => document.body.append('Orders'), 800)",
  );
  expect((await tryCase(late, [GO, ['url', '/orders']], 3000)).reply).toContain('Check 1 held');
});
