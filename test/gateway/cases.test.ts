import { expect, test } from 'vitest';
import type { AttemptResult } from '../../src/verdict/evidence.js';
import { findingsIn } from '../../src/verdict/findings.js';
import { keepCriteria } from '../../src/proof/recording/cases.js';
import { prune } from '../../src/proof/recording/prune.js';
import { serve } from '../support/browser.js';
import { useGateway } from './setup.js';

const { sit } = useGateway();
const library = (filters: boolean) => ({
  '/': `<label>Expiration date * <input></label><input aria-label=Search oninput="${filters ? 'for (const book of books.children) book.hidden = !book.textContent.includes(value)' : ''}">
    <ul id=books><li>Dune<li>Emma</ul><button onclick="this.className = 'used'">Sort</button><button><svg width=9 height=9></svg></button>`,
});
const search = { tool: 'type', target: "getByLabel('Search')", text: 'Dune' };
const shows = (expected: string, more = {}) => ({ tool: 'check', kind: 'text', expected, ...more });

test('a check that held before the action proves nothing, step by step or in a whole case', async () => {
  const { call, check, finish } = await sit(library(false));
  await call('browser_type', { target: search.target, text: 'Dune' });
  expect(await check('text', { expected: 'Dune' })).toMatch(/Check 1 held[^]*held before its actions too/);
  await check('value', { target: search.target, expected: 'Dune' });
  expect(await finish('pass')).toMatch(/ungrounded.*held before their actions/);

  const whole = await sit(library(false));
  const steps = [
    search,
    { tool: 'click', target: 'text=Sort' },
    { tool: 'check', kind: 'count', target: 'li', expected: '>=1' },
  ];
  expect(await whole.call('qa_case', { criterion: 1, title: 'Search', steps })).toContain(
    'held before its actions too',
  );
  expect(await whole.finish('pass')).toContain('is ungrounded');
  expect(await whole.finish('pass', { unchanged: 'Sorting must keep every book.' })).toContain('Accepted');
  expect(whole.gateway.evidence.conclusion!.claims[0]!.ungrounded).toBeUndefined();
});

test('a case that shows a change, or is about none, is accepted, and answers with its checks alone', async () => {
  const { call, finish } = await sit(library(true), { criteria: ['The search leaves the "expiration date" alone.'] });
  const found = await call('qa_case', {
    criterion: 1,
    title: 'Search',
    steps: [search, shows('Dune'), shows('Emma', { not: true })],
  });
  expect(found).toMatch(/^Check 1 held.*\nCheck 2 held.*$/);
  const steps = [{ tool: 'click', target: 'text=Sort' }, shows('Dune')];
  expect(await call('qa_case', { criterion: 1, title: 'Sort', unchanged: true, steps })).not.toContain('held before');
  expect(await finish('pass')).toContain('Accepted');
});

test('a case stops at a step that fails, and shows the page; a missing feature is shown by what is there', async () => {
  const { call, check, gateway } = await sit(library(true));
  const steps = [search, { tool: 'click', target: 'text=Export' }, shows('Dune')];
  expect(await call('qa_case', { criterion: 1, title: 'Export', steps })).toMatch(
    /Error in step 2; the later[^]*Page: [^]*Sort/,
  );
  expect(gateway.evidence.checks).toEqual([]);
  expect(await call('qa_case', { criterion: 1, title: 'No', steps: [search, { tool: 'finish' }] })).toContain(
    'none was taken',
  );
  expect(await check('control', { expected: ['Export', 'Download'] })).toMatch(
    /FAILED.*"Search", "Sort", 1 without a name/,
  );
});

test('an error costs only the cases that go on from it, and a pass waits until they were sent again', async () => {
  const { gateway, call, finish } = await sit(library(true));
  const send = (title: string, ...steps: object[]) => call('qa_case', { criterion: 1, title, steps });
  const [open, gone] = [{ tool: 'navigate', url: '/' }, shows('Emma', { not: true })];
  const steps = [{ tool: 'click', target: 'text=Find' }, search, gone];
  const broken = await gateway.call('qa_case', { criterion: 1, title: 'Find', steps });
  expect([broken.isError, broken.text]).toEqual([undefined, expect.stringContaining('Error in step 1')]);
  expect(await send('Still found', shows('Dune'))).toContain('Not taken: it goes on from "Find"');
  expect(gateway.evidence.checks).toEqual([]);

  expect(await send('Find', search, gone)).toContain('Check 1 held');
  expect(await send('Mistyped', open, search, { ...gone, kind: 'txt' }, gone)).toMatch(
    /Error in step 3[^]*Check 2 held/,
  );
  const refusal = await finish('pass');
  expect(refusal.match(/(?<=the case ")[^"]+/g)).toEqual(['Still found', 'Mistyped']);
  expect(await finish('pass')).toContain('Accepted');
});

test('a case of the same title under another criterion is not taken for the one that had an error', async () => {
  const { call } = await sit(library(true), { criteria: ['One.', 'Two.'] });
  const steps = [{ tool: 'navigate', url: '/' }, search, shows('Emma', { not: true })];
  await call('qa_case', { criterion: 1, title: 'Search', steps: [...steps, { tool: 'click', target: 'text=No' }] });
  await call('qa_case', { criterion: 2, title: 'Search', steps });
  const criteria = [1, 2].map((criterion) => ({ criterion, verdict: 'pass' }));
  expect(await call('qa_finish', { summary: '', criteria })).toMatch(
    /^Refused:\n- Criterion 1: the case "Search"[^\n]*$/,
  );
});

test('a look around goes on at its next page after an error, and names the icons of nameless buttons', async () => {
  const button = (icon: string) => `<button><svg width=9 height=9 ${icon}></svg></button>`;
  const { call } = await sit({
    ...library(true),
    '/b': button('class="lucide lucide-trash2 h-4"') + button('data-testid="EditIcon"') + button(''),
  });
  const [look, open] = [{ tool: 'snapshot' }, { tool: 'navigate', url: '/b' }];
  const tour = await call('qa_case', {
    title: 'Look',
    steps: [{ tool: 'click', target: 'text=No' }, look, open, look],
  });
  expect(tour).toMatch(/^Error in step 1; the next ones, up to step 2, were not taken/);
  expect(tour.match(/(?<=\[icon=)\S+(?=\]\s)/g)).toEqual(['.lucide-trash2', '[data-testid=EditIcon]']);
  expect(await call('browser_click', { target: 'button:has(.lucide-trash2)' })).not.toContain('Error');
});

test('a quoted list is met by a check of each of its items', async () => {
  const { check, finish } = await sit({ '/': '<p>Open<p>Paid<p>Late' }, { criteria: ['It has "Open / Paid / Late".'] });
  for (const expected of ['Open', 'Paid']) await check('text', { expected });
  expect(await finish('pass')).toContain('quotes "Open / Paid / Late"');
  const other = await sit({ '/': '<p>Open<p>Paid<p>Late' }, { criteria: ['It has "Open / Paid / Late".'] });
  for (const expected of ['Open', 'Paid', 'Late']) await other.check('text', { expected });
  expect(await other.finish('pass')).toContain('Accepted');
});

test('a part that has gone back to an earlier state is shown again', async () => {
  const { call } = await sit({
    '/': `<button onclick="total.textContent = 'Two books'">Add</button>
      <article><h2>Basket</h2><p id=total>One book</p><p>${'Delivery is free. '.repeat(10)}</p></article>`,
  });
  const look = (step: object) => call('qa_case', { title: 'Look', steps: [step, { tool: 'snapshot' }] });
  const reload = { tool: 'navigate', url: '/' };
  expect(await look({ tool: 'click', target: 'button' })).toContain('Two books');
  expect(await look(reload)).toContain('One book');
  expect(await look(reload)).toContain('(unchanged) article "Basket"');
});

test('a part that the agent has seen is not left out while a dialog is open in it', async () => {
  const { call } = await sit({
    '/': `<article><h2>Basket</h2><p>${'Delivery is free. '.repeat(10)}</p><div role=dialog aria-label=Voucher>Code?</div></article>`,
  });
  const look = () => call('qa_case', { title: 'Look', steps: [{ tool: 'navigate', url: '/' }, { tool: 'snapshot' }] });
  await look();
  expect(await look()).toContain('dialog "Voucher"');
});

test('a case answers with every screenshot that it took', async () => {
  const { gateway } = await sit(library(true));
  const steps = [{ tool: 'take_screenshot' }, search, { tool: 'take_screenshot' }];
  const { images } = await gateway.call('qa_case', { title: 'Look', steps });
  expect([images?.length, images]).toEqual([2, gateway.evidence.screenshots]);
});

test('rows that a long page left out are not taken as seen', async () => {
  const row = (n: number) => `<tr><td>Order ${n}<td>${`Note ${n} `.repeat(20)}`;
  const rows = (from: number, to: number) => Array.from({ length: to - from }, (_, n) => row(from + n)).join('');
  const { call } = await sit({
    '/': `<table>${rows(0, 200)}</table>`,
    '/few': `<table>${rows(0, 3) + rows(150, 153)}</table>`,
  });
  const page = await call('qa_case', {
    title: 'Look',
    steps: [{ tool: 'navigate', url: '/few' }, { tool: 'snapshot' }],
  });
  expect([page.includes('Note 0 Note 0 Note 0 Note 0 Note 0 Note 0'), page.includes('Note 150 '.repeat(19))]).toEqual([
    false,
    true,
  ]);
});

test('the agent is told what is left, and what it finished is kept when its calls run out', async () => {
  const { call, check, finish, gateway } = await sit(library(true), { criteria: ['One.', 'Two.'], maxToolCalls: 4 });
  await check('text', { expected: 'Dune' });
  expect(await finish('pass', {}, { more: true })).toMatch(/Left: 1 calls[^]*kept/);
  await call('browser_snapshot');
  expect(await call('browser_snapshot')).toContain('Call qa_finish now');
  expect(gateway.keepFinished({ cause: 'timeout', message: 'Out of time.' })).toBe(true);
  expect(gateway.evidence.conclusion!.claims).toMatchObject([
    { verdict: 'pass' },
    { verdict: 'blocked', interference: { cause: 'timeout' } },
  ]);
});

test('a modal is shown without the page behind it, which is not repeated when it closes', async () => {
  const { call, first } = await sit({
    '/': `<div id=app><h1>Shelf</h1>${'<p>A paragraph'.repeat(20)}</p><a href=/a><h3>Dune</h3><span>1965</span></a>
      <button onclick="app.ariaHidden = true; modal.hidden = false">Add</button></div>
      <div id=modal role=dialog hidden><button onclick="app.ariaHidden = null; modal.hidden = true">Close</button></div>`,
  });
  expect(first.match(/Dune/g)).toHaveLength(1);
  const opened = await call('browser_click', { target: 'text=Add' });
  expect([opened.includes('Close'), opened.includes('A paragraph')]).toEqual([true, false]);
  expect(await call('browser_click', { target: 'text=Close' })).not.toContain('A paragraph');
});

test('a badge, and content that the user puts away, are not announced as messages', async () => {
  const { call } = await sit({
    '/': `<button onclick="out.innerHTML = '<p>Opening hours</p><span class=bg-warning>Pending</span>'; setTimeout(() => {}, 60_000)">Show</button>
      <button onclick="out.firstChild.remove()">Hide</button><div id=out></div>`,
  });
  const replies = [await call('browser_click', { target: 'text=Show' }), await call('browser_wait_for', { time: 0.6 })];
  replies.push(await call('browser_click', { target: 'text=Hide' }));
  expect(replies[0]).toMatch(/Opening hours[^]*Pending/);
  expect(replies.join()).not.toContain('A message');
});

test('a look around shows each page in brief, and names what was seen already', async () => {
  const menu = `<nav>${Array.from({ length: 9 }, (_, n) => `<a href=/shelf${n}>Shelf ${n}</a>`).join('')}</nav>`;
  const card = (title: string) =>
    `<article><h3>${title}</h3><p>In stock</p><button><svg width=9 height=9></svg></button></article>`;
  const { call, gateway } = await sit({ '/': menu, '/a': menu + card('Dune'), '/b': menu + card('Emma') });
  const steps = ['/a', '/b'].flatMap((url) => [{ tool: 'navigate', url }, { tool: 'snapshot' }]);
  const tour = await call('qa_case', { title: 'Look around', steps });
  expect(tour).toMatch(
    /unchanged\) navigation "Shelf 0"\n- article \{heading "Dune" \| In stock \| button \[ref=\w+\]\}/,
  );
  expect([tour.match(/Emma/g)?.length, tour.includes('Shelf 8')]).toEqual([1, false]);
  expect(gateway.evidence.entries.filter((entry) => 'case' in entry)).toEqual([]);
  expect(await call('browser_snapshot')).toMatch(/link "Shelf 8" \[ref=/);
});

test('a check that failed under one criterion can fail another, in a case of its own', async () => {
  const { call, gateway } = await sit(library(false), { criteria: ['Results match.', 'Books can be searched.'] });
  const steps = [
    search,
    shows('Emma', { not: true }),
    shows('Dune'),
    { tool: 'click', target: 'text=Sort' },
    shows('Dune'),
  ];
  expect(await call('qa_case', { criterion: 1, title: 'Search', steps })).toContain('shownBy');
  const finish = (shownBy: number, rest = {}) =>
    call('qa_finish', {
      summary: '',
      criteria: [
        { criterion: 1, verdict: 'fail' },
        { criterion: 2, verdict: 'fail', shownBy },
      ],
      ...rest,
    });
  expect(await finish(2)).toContain('cannot be shown by check 2');
  expect(await finish(1, { withdraw: [{ check: 1, reason: 'Mistyped.' }] })).toContain('cannot be shown by check 1');
  expect(await finish(1)).toContain('Accepted');

  const { entries, checks, steps: taken } = gateway.evidence;
  expect(checks.map(({ at }) => entries[at])).toEqual(checks.map(({ check }) => ({ check })));
  expect(taken.every(({ at }) => 'step' in entries[at]!)).toBe(true);
  expect(prune(keepCriteria(entries, [2]))).toMatchObject([
    { step: { action: 'goto' } },
    { step: { action: 'type' } },
    { case: { criterion: 2, title: 'Search' } },
    { check: { criterion: 2, expected: 'Emma', not: true } },
  ]);
});

test('a refused link off the app puts every later failure in doubt, as it may have been the way to pay', async () => {
  const foreign = await serve({ '/': 'Elsewhere' });
  const { call } = await sit({ '/': `<h1>Shelf</h1><a href="${foreign.url}/" target=_blank>Buy</a>` });
  const [open, missing] = [{ tool: 'navigate', url: '/' }, shows('Sold')];
  const tryCase = (...steps: object[]) => call('qa_case', { criterion: 1, title: 'Buy', steps });
  expect(await tryCase({ tool: 'click', target: 'text=Buy' }, open, missing)).toContain('counts neither way');
  expect(await tryCase(missing)).toContain('counts neither way');
  expect(await tryCase(open, missing)).toContain('counts neither way');
});

test('a case says what would keep its criterion from a verdict, before qa_finish does', async () => {
  const { call } = await sit(library(true), { criteria: ['A search for "Dune" leaves out "Emma".'] });
  const send = (title: string, ...checks: object[]) =>
    call('qa_case', { criterion: 1, title, steps: [{ tool: 'navigate', url: '/' }, search, ...checks] });
  expect(await send('Found', shows('Dune'))).toContain('So far, qa_finish would refuse: Criterion 1 quotes "Emma"');
  expect(await send('Left out', shows('Dune'), shows('Emma', { not: true }))).not.toContain('would refuse');
});

test('a case warns of an absence on a bare page once, and only if its next checks do not vouch for the page', async () => {
  const send = async (...checks: object[]) => {
    const { call } = await sit({ '/': '<p>No favourites yet</p>' }, { criteria: ['The list starts empty.'] });
    return call('qa_case', { criterion: 1, title: 'Empty', steps: [{ tool: 'navigate', url: '/' }, ...checks] });
  };
  const none = { tool: 'check', kind: 'count', target: 'li', expected: 0 };
  expect((await send(none)).match(/nothing tells this page/g)).toHaveLength(1);
  expect(await send(none, none)).toContain('would refuse (check 1, 2)');
  expect(await send(none, shows('No favourites yet'))).not.toContain('shows nothing');
});

test('a check that counts neither way does not close that gap', async () => {
  const foreign = await serve({ '/': 'Elsewhere' });
  const pages = { '/': `${library(true)['/']}<a href="${foreign.url}/" target=_blank>Buy</a>` };
  const { call } = await sit(pages, { criteria: ['A search for "Dune" leaves out "Emma".'] });
  const steps = [search, shows('Dune'), { tool: 'click', target: 'text=Buy' }, shows('Emma', { not: true })];
  expect(await call('qa_case', { criterion: 1, title: 'Left out', steps })).toMatch(
    /counts neither way[^]*would refuse: Criterion 1 quotes "Emma"/,
  );
});

test('a check held before an action that only set an attribute', async () => {
  const { call, check } = await sit({
    '/': `<ul><li>Dune<li>Emma</ul><button onclick="this.dataset.used = 1">Sort</button>`,
  });
  await call('browser_click', { target: 'text=Sort' });
  expect(await check('count', { target: 'li', expected: '2' })).toContain('held before its actions too');
});

test('a failed check that is withdrawn as a finding becomes a case of its own, also if that was said early', async () => {
  const { call, gateway } = await sit(library(false), { criteria: ['Books are listed.', 'So are authors.'] });
  const steps = [search, shows('Emma', { not: true }), shows('No other book'), shows('Dune')];
  await call('qa_case', { criterion: 1, title: 'Search', steps });
  const withdraw = (...checks: number[]) =>
    checks.map((check) => ({ check, reason: 'No criterion is about the search.', finding: 'The search does nothing' }));
  const finish = (criterion: number, rest: object) =>
    call('qa_finish', { summary: '', criteria: [{ criterion, verdict: 'blocked', note: 'Untried.' }], ...rest });
  expect(await finish(1, { withdraw: withdraw(1, 2, 3) })).toContain('Check 3 has not failed');
  expect(await finish(1, { withdraw: withdraw(1, 2), more: true })).toContain('kept');
  expect(await finish(2, {})).toContain('Accepted');

  const { entries, checks } = gateway.evidence;
  expect(checks.map(({ check, withdrawn }) => [check.criterion, withdrawn !== undefined])).toEqual([
    [1, true],
    [1, true],
    [1, false],
    [3, false],
    [3, false],
  ]);
  expect(checks.map(({ at }) => entries[at])).toEqual(checks.map(({ check }) => ({ check })));
  expect(findingsIn({ ...gateway.evidence, events: [] } as unknown as AttemptResult)).toEqual([
    { number: 3, title: 'The search does nothing', note: 'No criterion is about the search.' },
  ]);
  expect(prune(keepCriteria(entries, [3])).filter((entry) => !('case' in entry))).toMatchObject([
    { step: { action: 'goto' } },
    { step: { action: 'type' } },
    { check: { criterion: 3 } },
    { check: { criterion: 3 } },
  ]);
});

test.each([
  ['keeps a draft', `oninput="localStorage.draft = value"`, [false, false, true, false]],
  ['keeps none', '', [false, false, false, false]],
])('the agent is told once that a field still has an earlier text, where the app %s', async (_app, saves, told) => {
  const { call } = await sit({
    '/': `<input id=title ${saves}><script>title.value = localStorage.draft ?? ''</script>`,
  });
  const isTold = async (text: string, ...first: unknown[]) =>
    (await call('qa_case', { criterion: 1, title: text, steps: [...first, ['type', '#title', text]] })).includes(
      'still held what an earlier case had typed',
    );
  const anew = ['navigate', '/'];
  expect([await isTold('A'), await isTold('B'), await isTold('C', anew), await isTold('D', anew)]).toEqual(told);
});
