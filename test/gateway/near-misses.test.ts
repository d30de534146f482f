// Checks on pages that differ only a little from what they expect: it comes later, further down, or in another form.
import { expect, test } from 'vitest';
import { serve } from '../support/browser.js';
import { useAgent } from './agent.js';

const { agentAt, again } = useAgent();
const PAGE = '<meta charset=utf-8><h1>Library</h1><a href=/help>Help</a><ul><li>One book<li>Two books</ul>';
const NO_DUNE = ['not text', 'Dune'];
const GO = ['click', "button 'Go'"];
const onGo = (script: string) =>
  `<p id=out></p><button id=go>Go</button><script>go.onclick = () => { ${script} }</script>`;

async function tryCase(html: string, steps: unknown[][], checkMs = 300, unchanged = false) {
  const agent = await agentAt((await serve({ '/': PAGE + html, '/next': `${PAGE}<p>Dune` })).url, { checkMs });
  const reply = await agent.call('qa_case', {
    criterion: 1,
    title: 'Try',
    unchanged,
    steps: [['navigate', '/'], ...steps],
  });
  return { ...agent, reply };
}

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

const GAP = '<div style="height: 3000px"></div>';
const observed = (html: string, change: string) => `${html}<script>
  const observer = new IntersectionObserver((all) => all.forEach(({ target, isIntersecting }) => { ${change} }));
  document.querySelectorAll('.late').forEach((one) => observer.observe(one))</script>`;
const FADED = `${GAP}<h3 class=late style="opacity: 0">Dune</h3>${GAP}<h3 class=late style="opacity: 0">Emma</h3>`;
const EMPTY = `${GAP}<h3 class=late title=Dune style="height: 9px"></h3>${GAP}<h3 class=late title=Emma style="height: 9px"></h3>`;

test.each([
  ['fades in', observed(FADED, 'if (isIntersecting) target.style.opacity = 1')],
  ['shows only while it is in the window', observed(FADED, 'target.style.opacity = Number(isIntersecting)')],
  ['is rendered', observed(EMPTY, 'if (isIntersecting) target.textContent = target.title')],
])('what %s when it is scrolled to is there for each check, and the page is put back', async (_, html) => {
  for (const [check, outcome] of [
    [['not text', 'Emma'], 'FAILED'],
    [['visible', "heading 'Emma'"], 'held'],
    [['count', 'h3', 2], 'held'],
  ]) {
    const { reply } = await tryCase(html, [check, ['state', 'h1', 'inViewport']]);
    expect(reply).toMatch(new RegExp(`Check 1 ${outcome}[^]*Check 2 held`));
  }
});

test('what stays invisible when it is scrolled to is absent', async () => {
  expect((await tryCase(FADED, [NO_DUNE])).reply).toContain('Check 1 held');
});

test.each([
  [
    'an interval',
    onGo('let n = 0; const id = setInterval(() => ++n == 3 && (out.append("Dune"), clearInterval(id)), 300)'),
  ],
  [
    'a chain of timers',
    onGo('let n = 0; (function tick() { ++n < 5 ? setTimeout(tick, 520) : out.append("Dune") })()'),
  ],
  [
    'a delayed animation',
    `<style>@keyframes in { to { opacity: 1 } }</style>
    ${onGo(`out.innerHTML = '<b style="opacity: 0; animation: in 0.1s 1s forwards">Dune</b>'`)}`,
  ],
  ['a refresh', `${onGo('')}<meta http-equiv=refresh content="2;url=/next">`],
])('an absence waits for what %s brings', async (_, html) => {
  expect((await tryCase(html, [GO, NO_DUNE], 3000)).reply).toContain('Check 1 FAILED');
});

test('a page that was ticking before the click does not count as counting down', async () => {
  const clock = '<script>setInterval(() => {}, 300); (function tick() { setTimeout(tick, 300) })()</script>';
  const { session } = await tryCase(clock + onGo(''), [GO]);
  expect(await session.page.evaluate(() => __qa.isCountingDown())).toBe(false);
});

test.each([
  [['url', '/', { exact: true }], 'location = "/next"'],
  [['count', 'li', 2], 'document.querySelector("ul").innerHTML += "<li>Three"'],
])('a case in which nothing may change waits for the page before %j, in a replay too', async (check, change) => {
  const changes = onGo(`setTimeout(() => { ${change} }, 1000)`);
  expect((await tryCase(changes, [GO, check], 2000, true)).reply).toContain('Check 1 FAILED');
  const { reply, entries } = await tryCase(onGo(''), [GO, check], 2000, true);
  expect(reply).toContain('Check 1 held');
  const broken = await serve({ '/': PAGE + changes, '/next': PAGE });
  expect((await again(broken.url, entries, { checkMs: 2000 })).outcomes).toEqual(['fail']);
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
