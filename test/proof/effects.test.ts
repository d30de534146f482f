import { expect, test } from 'vitest';
import { describeTarget } from '../../src/proof/locators/describe.js';
import type { Entry } from '../../src/proof/recording/entry.js';
import { bench, type Route, serve } from './bench.js';

const { live, again } = bench();
const setting = { checkMs: 3000 };
const later =
  (ms: number, body: string, type = 'text/javascript'): Route =>
  (_request, response) =>
    void setTimeout(() => response.setHeader('content-type', type).end(body), ms);
const stepsOf = (entries: Entry[]) => entries.filter((entry) => 'step' in entry);

test('a replay waits for handlers and for a write, and sends each write once', async () => {
  let [writes, saved] = [0, 0];
  const app = (ms: number) => ({
    '/': () =>
      `<button id="add">Add</button><p>${saved} saved</p><script>setTimeout(() => import('/app.js'), ${ms})</script>`,
    '/app.js': later(
      0,
      `add.addEventListener('click', () => setTimeout(() => fetch('/add', { method: 'POST' }), ${ms}))`,
    ),
    '/add': () => (writes++, saved++, 'ok'),
  });
  const agent = await live((await serve(app(0))).url, setting);
  await agent.goto('/');
  await agent.session.page.waitForFunction("__qaEffects.hasHandler(add, 'element')");
  await agent.click('#add');
  await expect.poll(() => agent.session.answers.length, { timeout: 30_000 }).toBe(1);
  await agent.goto('/');
  await agent.check({ kind: 'text', expected: '1 saved' });
  expect(stepsOf(agent.entries)[1]).toMatchObject({ wrote: true, accepted: 200, handler: 'element' });
  saved = 0;
  expect((await again((await serve(app(1500))).url, agent.entries, setting)).outcomes).toEqual(['pass']);
  expect(writes).toBe(2);
});

test('a click that came too early is made again, and one that the app simply ignores is not', async () => {
  const page = (script: string) =>
    `<button id="menu">Menu</button><p id="panel" hidden>Your orders</p><script>${script}</script>`;
  const site = await serve({
    '/early': page(
      `menu.onmouseup = () => setTimeout(() => menu.addEventListener('click', () => (panel.hidden = false)), 2500)`,
    ),
    '/twice': page('let clicks = 0; menu.onclick = () => ++clicks > 1 && (panel.hidden = false)'),
  });
  const tried = (url: string, criterion: number): Entry[] => [
    { step: { action: 'goto', url } },
    { step: { action: 'click', target: [{ css: '#menu' }] }, effect: 'change' },
    { check: { criterion, kind: 'text', expected: 'Your orders' } },
  ];
  expect((await again(site.url, tried('/early', 1), { checkMs: 20_000 })).outcomes).toEqual(['pass']);
  expect((await again(site.url, tried('/twice', 1), { checkMs: 300 })).outcomes).toEqual(['fail']);
});

const TOUR = `<div style="position: fixed; inset: 0; background: white"><div role="dialog"><p>Welcome to the tour</p>
  <button onclick="this.textContent === 'Next' ? (this.textContent = 'Done') : this.closest('[style]').remove()">Next</button></div></div>`;
const ORDERS = `<h1>Orders</h1><button onclick="ask.showModal()">Archive</button><p id="out"></p>
  <dialog id="ask"><button onclick="ask.close(); out.append('Archived')">OK</button></dialog>`;

test('a dismissal is skipped when there is nothing to dismiss, unless it is what is tested', async () => {
  const [before, after] = [await serve({ '/': ORDERS + TOUR }), await serve({ '/': ORDERS })];
  const agent = await live(before.url, setting);
  await agent.goto('/');
  for (const name of ['Next', 'Done', 'Archive', 'OK']) await agent.click(`getByRole('button', { name: '${name}' })`);
  await agent.check({ kind: 'text', expected: 'Archived' });
  expect(stepsOf(agent.entries).map(({ dismisses = false }) => dismisses)).toEqual([false, true, true, false, false]);
  const skipped = await again(after.url, agent.entries, setting);
  expect(skipped.outcomes).toEqual(['pass']);
  expect(skipped.steps[1]).toBe('Click button "Next" (skipped: it was not there)');

  await agent.check({ criterion: 2, kind: 'text', expected: 'Welcome to the tour', not: true });
  expect(stepsOf(agent.entries).filter(({ dismisses }) => dismisses)).toEqual([]);
});

test('what newly covers the page and has no way to close is named as the cause', async () => {
  const site = await serve({ '/': ORDERS + TOUR });
  const home: Entry = { step: { action: 'goto', url: '/' } };
  const check = (criterion: number): Entry => ({ check: { criterion, kind: 'text', expected: 'Archived' } });
  const click: Entry = { step: { action: 'click', target: [{ role: 'button', name: 'Archive' }] } };
  const entries = [home, check(1), click, check(2), { ...home, covered: true }, check(3)];
  const { outcomes, criteria } = await again(site.url, entries, { checkMs: 200, actionMs: 1000 });
  expect(outcomes).toEqual(['broken', 'broken', 'fail']);
  for (const number of [1, 2])
    expect(criteria.get(number)!.detail).toContain('Something new covers the page: "Welcome to the tour Next"');
});

test("a write that is now rejected blocks what follows, with the app's message", async () => {
  const form = (more = '') =>
    `<form method="post" action="/save"><label>Name <input name="name"></label>${more}<button>Create</button></form>`;
  const app = (home: string, status: number, body = '') =>
    serve({
      '/': home,
      '/save': (_request, response) => ((response.statusCode = status), response.setHeader('location', '/done'), body),
      '/done': '<h1>Created</h1>',
      '/mail': status === 303 && !home.includes('required') ? '<p>Mail sent</p>' : '<p>No mail</p>',
    });
  const agent = await live((await app(form(), 303)).url, setting);
  await agent.goto('/');
  await agent.click('button');
  await agent.goto('/mail');
  await agent.check({ kind: 'text', expected: 'Mail sent' });
  const replayed = async (...changed: Parameters<typeof app>) =>
    (await again((await app(...changed)).url, agent.entries, { checkMs: 200 })).criteria.get(1)!;
  const rejected = (words: string) => ({
    outcome: 'broken',
    detail: expect.stringMatching(new RegExp(`^Step 2 \\(Click button "Create"\\) was rejected by the app.*${words}`)),
  });
  const complaint = form('<div id="errorExplanation">Team cannot be blank</div>');
  expect(await replayed(form(), 422, complaint)).toMatchObject(rejected('422.*Team cannot be blank'));
  expect(await replayed(form(), 200, complaint)).toMatchObject(rejected('Team cannot be blank'));
  expect(await replayed(form('<label>Team <input required></label>'), 303)).toMatchObject(
    rejected('Team: Please fill'),
  );
  expect(await replayed(form(), 500, '<p class="error">Internal error</p>')).toMatchObject({ outcome: 'fail' });
});

test('locators are what a user would name, and "the first" stays the first', async () => {
  const field = (caption: string) => `<div><div><span>${caption}</span></div><div><input></div></div>`;
  const row = (name: string) => `<li><span>${name}</span> <button>Open</button>`;
  const site = await serve({
    '/': `<div class="border"><div>${field('Street')}${field('City')}</div></div>
      <div><b>From</b><select></select><b>To</b><select></select></div>
      <p><button><i class="fa fa-trash"></i></button><button title="Print it"></button></p>
      <div class="spent">Spent: <a href="/t/1">3:30 h</a></div><div><a href="/i/1">Inbox (3)</a></div>
      <div class="slots"><a href="/s/1">9:00</a> <a href="/s/2">9:30</a></div><ul>${row('Cup mine')}${row('Ada')}</ul>
      <aside><p>Tips</p><p>A watched pot is said never to come to the boil.</p></aside>`,
  });
  const agent = await live(site.url, { variables: { unique: 'mine' } });
  await agent.goto('/');
  const named = async (given: string) => describeTarget(await agent.recorder.target(given));
  expect(await named('input >> nth=1')).toBe('textbox next to "City"');
  expect(await named('select >> nth=1')).toBe('select next to "To"');
  expect(await named('p > :nth-child(1):not(:nth-child(2))')).toBe('button:has(.fa-trash)');
  expect(await named('[title]')).toBe('button "Print it"');
  expect(await named('text=3:30 h')).toBe('link in div.spent');
  expect(await named('text=Inbox')).toBe('link "Inbox"');
  expect(await named('aside p >> nth=1')).toBe('aside p (no. 2)');
  for (const selector of ["aside:has-text('Tips') p + p", 'aside > p:nth-child(2)'])
    expect(await named(selector)).toBe(selector);
  expect(await named('text=9:30')).toBe('link "9:30"');
  const open = "getByRole('button', { name: 'Open', exact: true })";
  expect(await agent.recorder.target(`${open}.last()`)).toEqual([{ role: 'button', name: 'Open', nth: -1 }]);
  expect(await named("getByRole('textbox').first()")).toBe('textbox (no. 1)');
  // Next time the first row may be somebody else's.
  expect(await named(`${open}.first()`)).toBe('button "Open" in li with "Cup mine"');
});

test('a date that may or may not be padded replays in either spelling', async () => {
  const day = (date: string) =>
    serve({
      '/': `<h1>Notes</h1><ul><li>Bolt<li>Nut</ul><p>Created ${date}</p><button onclick="this.after('Chosen')">${date}</button>`,
    });
  const agent = await live((await day('12/29/2026')).url, { ...setting, variables: { today: '2026-12-29' } });
  await agent.goto('/');
  await agent.check({ kind: 'text', expected: 'Created 12/29/2026' });
  await agent.check({ criterion: 2, kind: 'text', expected: '12/29/2026', not: true });
  await agent.click('button');
  await agent.check({ criterion: 3, kind: 'text', expected: 'Chosen' });
  const newYear = { checkMs: 300, variables: { today: '2027-01-01' } };
  for (const date of ['01/01/2027', '1/1/2027'])
    expect((await again((await day(date)).url, agent.entries, newYear)).outcomes).toEqual(['pass', 'fail', 'pass']);
  const stale = await again((await day('12/31/2026')).url, agent.entries.slice(0, 3), newYear);
  expect(stale.outcomes).toEqual(['fail', 'pass']);
});

test('`not` turns "hidden" round', async () => {
  const agent = await live((await serve({ '/': '<h1>Shown</h1><p hidden>Hidden</p>' })).url, { checkMs: 100 });
  await agent.goto('/');
  const outcomes = [];
  for (const target of ['h1', 'p'])
    for (const not of [false, true])
      outcomes.push((await agent.check({ kind: 'visible', target, expected: 'hidden', not })).result.outcome);
  expect(outcomes).toEqual(['failed', 'held', 'held', 'failed']);
});

test('a card is found by the words that the agent gave, and not by a sentence that may be another next time', async () => {
  const card = (sort: string, text: string) => `<li><b>${sort}</b><p>${text}</p><u>Remove</u></li>`;
  const [poem, letter] = ['A poem that begins with silence and ends with thunder.', 'A letter.'];
  const list = (text: string) => `<ul>${card('Poetry', text)}${card('Prose', letter)}</ul>`;
  const site = await serve({ '/': `<main>${list('Rain')}${list(poem)}</main>` });
  const agent = await live(site.url);
  await agent.goto('/');
  const named = async (selector: string) => describeTarget(await agent.recorder.target(selector));
  expect(await named("ul:nth-child(2) li has 'Poetry'")).toBe('ul:nth-child(2) li with "Poetry"');
  expect(await named("ul:nth-child(2) >> text 'Poetry'")).toBe('"Poetry" in ul:nth-child(2)');
  for (const byPlace of ['ul:nth-child(2) li:nth-child(1)', "ul:nth-child(2) li:nth-child(1) >> text 'Remove'"])
    expect(await named(byPlace)).toContain(poem);
});
