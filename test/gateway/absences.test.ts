// An absence must not hold because its target could never match, or because a modal hides what is still there.
import { expect, test } from 'vitest';
import { serve } from '../support/browser.js';
import { useAgent } from './agent.js';

const { agentAt, again } = useAgent();
const SHOP = '<h1>Library</h1><a href=/help>Help</a><p>These are the books that we lend to our members.</p>';

async function tryCase(html: string, ...steps: unknown[][]) {
  const site = await serve({ '/': SHOP + html });
  const agent = await agentAt(site.url, { checkMs: 300 });
  const send = () => agent.call('qa_case', { criterion: 1, title: 'Try', steps: [['navigate', '/'], ...steps] });
  return { ...agent, send, reply: await send() };
}

test.each([
  ['dialog', '<div role=alertdialog>Sure?</div>', 'alertdialog "Sure?"'],
  ['button', '<div role=button>Edit</div>', 'button "Edit"'],
  ["combobox 'To Read'", '<button role=combobox>To Read</button>', 'combobox "To Read"'],
  ["button 'Edit'", '<a href=/e>Edit book</a>', 'a "Edit book"'],
  ["button 'Edit'", '<span onclick="">Edit</span>', 'span "Edit"'],
  ["heading 'Dune'", '<div>Dune Messiah</div>', 'div "Dune Messiah"'],
  ["heading 'Émile'", '<div>Émile, or On Education</div>', 'div "Émile, or On Education"'],
  ["button 'Edit'", '<span aria-label=Edit>✎</span>', 'span "✎"'],
  ["label 'Email'", '<input placeholder=Email>', 'input'],
  ["alert 'required'", '<p class=error>Name is required</p>', 'p "Name is required"'],
  ['alert', '<p class="text-sm text-destructive">Name is required</p>', 'p "Name is required"'],
  ['.error-message', '<div class=invalid-feedback>Too short</div>', 'div "Too short"'],
  [".card has 'Dune' >> button", '<article>Dune <button>Lend</button></article>', 'article "Dune Lend"'],
  ["tbody >> text 'Dune'", '<ul><li>Dune</ul>', 'li "Dune"'],
])('the absence of %s is refused once on %s', async (target, html, shown) => {
  const { reply, send, entries } = await tryCase(html, ['not visible', target]);
  expect(reply).toContain(`though the page showed ${shown}, which "${target}" does not match.`);
  expect(entries.filter((entry) => 'check' in entry)).toEqual([]);
  expect(await send()).toContain('Check 1 held');
});

test('so is a count of none, and an absence whose lookalike an action has closed', async () => {
  const html = `<div role=alertdialog>Sure? <button onclick="this.parentNode.remove()">Yes</button></div>`;
  const { reply } = await tryCase(html, ['click', "button 'Yes'"], ['count', 'dialog', 0]);
  expect(reply).toContain('though the page showed alertdialog');
});

test.each([
  ["button 'Review'", '<p>Review your loans each week.</p><a href=/r>Reviews</a>'],
  ["heading 'Dune'", '<div class=toast>Dune was returned</div>'],
  ["li has 'Dune' >> button 'Edit'", '<ul><li>Dune<li>Emma <button>Edit</button></ul>'],
  ['alert', '<label>Name <b class=text-red-500>*</b></label><button class=btn-danger>Delete</button>'],
  ["link 'Settings'", '<div role=menu aria-label="Profile and Settings">Ann</div>'],
  ["button ='Save'", '<button>Save draft</button>'],
  ['dialog', '<div role=alertdialog hidden>Sure?</div>'],
])('the absence of %s holds on %s', async (target, html) => {
  expect((await tryCase(html, ['not visible', target])).reply).toContain('Check 1 held');
});

test('a target that has matched is trusted, whatever else has its words', async () => {
  const html = '<h3 id=book>Dune</h3><p>Last read: Dune</p><button onclick="book.remove()">Return</button>';
  const { reply } = await tryCase(html, ['click', "button 'Return'"], ['not visible', "heading 'Dune'"]);
  expect(reply).toContain('Check 1 held');
});

test("an action's target that matches nothing is told what the page has", async () => {
  const { reply } = await tryCase('<div>Dune</div>', ['click', "heading 'Dune'"]);
  expect(reply).toContain('matches no element. The page has div "Dune".');
});

const shelf = (
  onDelete: string,
) => `<main id=page><h3 id=book>Dune</h3><button onclick="${onDelete}">Delete</button></main>
  <div id=modal role=dialog aria-modal=true hidden style="position: fixed; inset: 0; background: #0008; pointer-events: auto">
    <p>That book is out on loan, and stays in the list.</p><button>OK</button></div>`;
const DELETES = shelf('book.remove(); this.remove()');
const REFUSES = shelf("modal.hidden = false; page.ariaHidden = true; document.body.style.pointerEvents = 'none'");

test.each([
  [['not visible', "heading 'Dune'"]],
  [['count', "main >> heading 'Dune'", 0]],
  [['rule', 'n == 0 && m == 1', { n: ["heading 'Dune'", 'count'], m: ['h1', 'count'] }]],
  [['not control', ['Delete']]],
])('a role that a modal hides from screen readers is not gone for %j, live or in a replay', async (check) => {
  const steps = [['click', "button 'Delete'"], check];
  expect((await tryCase(REFUSES, ...steps)).reply).toMatch(/could not be evaluated.*keeps it from view/);

  const { reply, entries } = await tryCase(DELETES, ...steps);
  expect(reply).toContain('Check 1 held');
  const broken = await serve({ '/': SHOP + REFUSES });
  expect((await again(broken.url, entries, { checkMs: 300 })).outcomes).toEqual(['broken']);
});

test('what is behind the modal does not answer for a control that the modal lacks', async () => {
  const { reply } = await tryCase(REFUSES, ['click', "button 'Delete'"], ['state', "button 'Delete'", 'enabled']);
  expect(reply).toContain('The element was not found');
});

test('the same check under another criterion, sent before the refusal was read, does not stand by it', async () => {
  const { reply, call } = await tryCase('<div role=alertdialog>Sure?</div>', ['not visible', 'dialog']);
  const other = await call('qa_case', { criterion: 2, title: 'Other', steps: [['not visible', 'dialog']] });
  for (const text of [reply, other]) expect(text).toContain('It holds, though the page showed');
});

test('a hidden twin elsewhere does not make what is behind a modal gone', async () => {
  const twin = '<h3 style="opacity: 0">Dune</h3>';
  const { reply } = await tryCase(REFUSES + twin, ['click', "button 'Delete'"], ['not visible', "heading 'Dune'"]);
  expect(reply).toMatch(/could not be evaluated.*keeps it from view/);
});
