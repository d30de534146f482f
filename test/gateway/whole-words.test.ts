// Words that are there only as a piece of a longer word, or after a "not", are not the ones that were meant.
import { expect, test } from 'vitest';
import { piecesIn } from '../../src/proof/locators/whole-words.js';
import { partly } from '../../src/proof/locators/locate.js';
import { serve } from '../support/browser.js';
import { PAGE, useOneCase } from './one-case.js';

const { tryCase, agentAt, again, redactor } = useOneCase();
const row = (name: string, status: string) =>
  `<tr><td>${name}<td>${status}<td><button onclick="fetch('/remove', { method: 'POST', body: '${name}' })">Remove</button>`;
const table = (...rows: string[]) => `<table>${rows.join('')}</table>`;

test.each([
  ['<button>Unfollow</button>', "button 'Follow'", 'Unfollow'],
  ['<button>FOLLOWING</button>', "getByRole('button', { name: 'Follow' })", 'FOLLOWING'],
  ['<button aria-label=Unfollow>x</button>', "button 'Follow'", 'Unfollow'],
  ['<input type=submit value=Unfollow>', "button 'Follow'", 'Unfollow'],
  [table(row('Ann', 'Inactive')), "row 'Active'", 'Inactive'],
  [table(row('Ann', 'Inactive')), "tr:has-text('Active')", 'Inactive'],
  [table(row('Joanna', 'Active')), "tr has 'Ann' >> button", 'Joanna'],
  [table(row('Item 10', 'Active')), "tr:has-text('Item 1')", 'Item 10'],
  ['<p>Übersetzung</p>', "text 'Über'", 'Übersetzung'],
])('on %s, %s neither shows, nor counts, nor is absent', async (html, target, word) => {
  const { reply } = await tryCase(html, [
    ['visible', target],
    ['count', target, 1],
    ['not visible', target],
    ['count', target, 0],
  ]);
  expect(reply).toMatch(new RegExp(`Check 1 FAILED.*only "${word}"[^]*2 FAILED[^]*3 FAILED[^]*4 FAILED`));
});

test.each([
  ['<button>Follow Ann</button>', "button 'follow'"],
  ['<button>+<span hidden>Add</span></button>', "button:has-text('Add')"],
  ['<select><option>Open<option>Paid</select>', "option 'Paid'"],
  ['<button>Reviews</button>', "button 'Review'"],
  ['<h3>Dune<span>draft</span></h3>', "text 'Dune'"],
  ['<button>Inbox<b>3</b></button>', "button 'Inbox'"],
  ['<button>Save <b>dr</b>aft</button>', "button 'Save draft'"],
  ['<p>Research<input placeholder=Search></p>', "placeholder 'Search'"],
  ['<p>Research</p><input id=q><label for=q>Search</label>', "textbox 'Search'"],
  ['<p>Research<input aria-labelledby=name></p><b id=name>Search</b>', "textbox 'Search'"],
  ['<button>下書きを保存する</button>', "button '保存'"],
])('on %s, %s shows', async (html, target) => {
  expect((await tryCase(html, [['visible', target]])).reply).toContain('Check 1 held');
});

test.each([
  '<div id=it>Open<span hidden>Paid</span></div>',
  '<div id=it>Ann <select><option>Open<option>Paid</select></div>',
  '<label>State <select id=it><option>Open<option>Paid</select></label>',
])('%s does not have the word Paid', async (html) => {
  const { reply } = await tryCase(html, [
    ['visible', "#it has 'Paid'"],
    ['count', "#it:has-text('Paid')", 1],
    ['visible', "#it has 'Open'"],
  ]);
  expect(reply).toMatch(/Check 1 FAILED.*"Paid" is hidden[^]*Check 2 FAILED[^]*Check 3 held/);
});

test('no piece of a secret is told as the longer word', async () => {
  redactor.add('purple Unfollowable walrus');
  const { reply } = await tryCase('<button>purple Unfollowable walrus</button>', [
    ['visible', "button 'Follow'"],
    ['click', "button 'Follow'"],
  ]);
  expect(reply).toMatch(/Check 1 FAILED.*only other words[^]*a piece of other words/);
  expect(reply).not.toContain('Unfollowable');
});

test('a limit on a count is not kept by leaving longer words out', async () => {
  const { reply } = await tryCase('<p>Failed</p><p>Failed</p>', [['count', "p has 'fail'", '<=1']]);
  expect(reply).toContain('Check 1 FAILED');
});

test("a variable's value may be a piece of a word", async () => {
  const site = await serve({ '/': `${PAGE}<button>userkqzw</button>` });
  const { call, check } = await agentAt(site.url, { variables: { unique: 'kqzw' } });
  await call('browser_navigate', { url: '/' });
  expect(await check({ kind: 'visible', target: "button '{{unique}}'" })).toContain('held');
});

test("Joanna's row is not read or removed for Ann's, live or in a replay", async () => {
  const target = "row 'Ann' >> button";
  const site = await serve({ '/': PAGE + table(row('Joanna', 'Paid')) });
  const { call } = await agentAt(site.url);
  const steps = [
    ['navigate', '/'],
    ['text', "row 'Ann'", 'Paid'],
    ['click', target],
  ];
  const reply = await call('qa_case', { criterion: 1, title: 'Remove', steps });
  expect(reply).toMatch(/Error in step 2.*only as a piece of "Joanna"[^]*Error in step 3.*only as a piece of "Joanna"/);

  const entries = [
    { step: { action: 'goto', url: '/' } },
    { step: { action: 'click', target: [{ role: 'row', name: 'Ann', partial: true }, { role: 'button' }] } },
    { check: { criterion: 1, kind: 'text', expected: 'Library' } },
  ];
  expect((await again(site.url, entries)).outcomes).toEqual(['broken']);
  expect(site.writes()).toEqual([]);
});

test("Joanna's row is not taken for Ann's while a filter hides that", async () => {
  const site = await serve({
    '/': PAGE + table(row('Joanna', 'Paid'), row('Ann', 'Open').replace('<tr', '<tr hidden')),
  });
  const { call } = await agentAt(site.url);
  const steps = [
    ['navigate', '/'],
    ['click', "tr has 'Ann' >> button"],
  ];
  expect(await call('qa_case', { criterion: 1, title: 'Remove', steps })).toContain('only as a piece of "Joanna"');
  expect(site.writes()).toEqual([]);
});

test('words in a downloaded file do not count after a "not"', async () => {
  const link = '<a download=state.txt href="data:text/plain,Order 7 is not paid">Export</a>';
  const { reply } = await tryCase(
    link,
    [
      ['click', "link 'Export'"],
      ['download', { name: '*.txt', expected: 'paid' }],
    ],
    1000,
  );
  expect(reply).toMatch(/Check 1 could not be evaluated.*only as "not paid"/);
});

test("the words of an exported spec's target are known too", () => {
  const finder = (page) =>
    page
      .getByRole('row', { name: partly('Item 1') })
      .filter({ has: page.getByText('Paid') })
      .getByRole('button', { name: 'Remove', exact: true });
  expect(piecesIn(finder)).toEqual(['Item 1', 'Paid']);
});

test.each([
  ['<p>Not Paid</p>', ['text', 'Paid'], 'Not Paid'],
  ['<p>It could not be saved</p>', ['text', 'saved'], 'not be saved'],
  ['<p>It wasn’t sent</p>', ['text', 'sent'], "wasn't sent"],
  ['<p>No reviews yet</p>', ['text', 'reviews'], 'No reviews'],
  ['<p>non-refundable</p>', ['text', 'refundable'], 'non-refundable'],
  ['<p>Not Paid</p>', ['visible', "text 'paid'"], 'Not Paid'],
  [table(row('Ann', 'Not Paid'), row('Bob', 'Paid')), ['count', "row 'Paid'", 2], 'Not Paid'],
  ['<title>Not Paid</title>', ['title', 'Paid'], 'Not Paid'],
  ['<script>alert("Could not be saved")</script>', ['dialog', 'saved'], 'not be saved'],
])('on %s, %j tells nothing', async (html, check, shown) => {
  expect((await tryCase(html, [check])).reply).toMatch(
    new RegExp(`Check 1 could not be evaluated.*only as "${shown}"`),
  );
});

test.each([
  ['<p>Not Paid</p>', 'Not Paid'],
  ['<p>Not Paid</p><p>Paid</p>', 'Paid'],
  ['<table><tr><td>No<td>Paid</table>', 'Paid'],
  ['<p>Piano Paid</p>', 'Paid'],
  ['<p>Order no 1002</p>', '1002'],
])('on %s, the text "%s" shows', async (html, words) => {
  expect((await tryCase(html, [['text', words]])).reply).toContain('Check 1 held');
});

test.each([
  ['/login?next=/admin', 'admin', 'FAILED'],
  ['/login?next=%2Fadmin', '*/admin', 'FAILED'],
  ['/login?next=/admin', 'next=/admin', 'held'],
  ['/login?next=/admin', '/login', 'held'],
  ['/orders/undefined', '/orders/*', 'could not be evaluated'],
  ['/orders/7', '/orders/*', 'held'],
])('at %s, a check of the address %s has %s', async (address, expected, outcome) => {
  const { reply } = await tryCase(`<script>history.pushState({}, '', '${address}')</script>`, [['url', expected]]);
  expect(reply).toContain(`Check 1 ${outcome}`);
});

test.each([
  ['<img width=90 height=90>', 'FAILED'],
  ['<img src="" alt=Cover width=90 height=90>', 'FAILED'],
  ['<img data-src=/cover.png width=90 height=90>', 'held'],
])('that %s shows has %s', async (html, outcome) => {
  expect((await tryCase(html, [['visible', 'img']])).reply).toContain(`Check 1 ${outcome}`);
});

test('one word that is hidden does not let a step through on a piece of another', async () => {
  const app = await serve({ '/': PAGE + table(row('Joanna', '<span hidden>Late</span>')) });
  const { call } = await agentAt(app.url, { checkMs: 300, actionMs: 300 });
  const steps = [
    ['navigate', '/'],
    ['click', "tr:has-text('Late'):has-text('Ann') >> button"],
  ];
  expect(await call('qa_case', { criterion: 1, title: 'Try', steps })).toContain('only as a piece of "Joanna"');
});
