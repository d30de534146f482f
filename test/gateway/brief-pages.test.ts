import { expect, test } from 'vitest';
import { useGateway } from './setup.js';

const { sit, redactor } = useGateway();
const star = (fill: string) =>
  `<button><svg width=9 height=9 fill=none style="fill: ${fill}" class="lucide lucide-star"></svg></button>`;
const card = (n: number) => `<article><h3>Book ${n}</h3><p>In stock</p><button>Lend ${n}</button></article>`;

test('a long first page comes in brief with all its words, and the next action brings the refs', async () => {
  const { gateway, call } = await sit({
    '/': '<p>Hall',
    '/short': card(0),
    '/long': Array.from({ length: 60 }, (_, n) => card(n)).join(''),
  });
  expect(await gateway.open('/short')).toMatch(/button "Lend 0" \[ref=/);
  const page = await gateway.open('/long');
  expect([page.match(/heading "Book \d+" \| In stock \| button/g)?.length, page.includes('[ref=')]).toEqual([
    60,
    false,
  ]);
  expect(page).toContain('browser_snapshot has them');

  expect(await call('browser_hover', { target: "button ='Lend 3'" })).toMatch(/button "Lend 59" \[ref=/);
});

test('within a case, a part of a page comes in brief: a label once, and like icons counted', async () => {
  const { call } = await sit({
    '/': `<title>Shelf</title><form aria-label=Review><div><label for=a>Title</label><input id=a></div>
      <div><span>Needed</span><input aria-label=Note></div><div>${star('gold').repeat(3) + star('transparent') + star('')}</div></form>`,
  });
  expect(await call('qa_case', { title: 'Look', steps: [['snapshot', 'form']] })).toContain(
    'form "Review" {textbox "Title" | {Needed | textbox "Note"} | {3× button [icon=.lucide-star] [filled] | 2× button [icon=.lucide-star]}}',
  );
  expect(await call('browser_snapshot', { target: 'form' })).toMatch(/textbox "Title" \[ref=/);
});

test("a case gives a page's title only if it is new, and what a check found only if it is more than was expected", async () => {
  const { call } = await sit({ '/': '<title>Shelf</title><p>Dune<p>Emma, lent', '/b': '<title>Desk</title><p>Ann' });
  const steps = [['text', 'Dune'], ['text', 'Emma'], ['snapshot'], ['navigate', '/b'], ['snapshot']];
  const reply = await call('qa_case', { criterion: 1, title: 'Books', steps });
  expect(reply).toMatch(/^Check 1 held\.\nCheck 2 held\. Found: "Emma, lent"\nPage: \S+\n[^]*Page: \S+ "Desk"/);
});

test('what was seen before is still shown in another dialog, and where the agent asks for it', async () => {
  const fields = (from: number) =>
    `<fieldset>${Array.from({ length: 10 }, (_, n) => `<input aria-label="Field ${from + n}">`).join('')}</fieldset>`;
  const dialog = (name: string) => `<div role=dialog aria-label=${name}>${fields(0)}${fields(10)}</div>`;
  const { call } = await sit({ '/': dialog('Add'), '/edit': dialog('Edit') });
  const look = (...steps: unknown[]) => call('qa_case', { title: 'Look', steps });
  expect(await look(['navigate', '/edit'], ['snapshot'])).toContain('Field 19');
  expect(await look(['snapshot'])).toContain('(unchanged) dialog "Edit"');
  expect(await look(['snapshot', 'dialog'])).toContain('Field 19');
});

test('a check that held shows the part of a long text that it matched', async () => {
  const { call } = await sit({ '/': `<p>${'Delivery is free. '.repeat(10)}Returns cost 5 euros.` });
  const reply = await call('qa_case', { criterion: 1, title: 'Terms', steps: [['text', 'p', 'Returns']] });
  expect(reply).toMatch(/Found: ….*Returns cost 5 euros/);
});

test('what covers a control is named, however many classes it has', async () => {
  const cover = `<div role=status class="${'shadow-lg '.repeat(80)}" >Saved</div>`;
  const timeouts = { actionMs: 3000, navigationMs: 30_000, checkMs: 600 };
  const { call } = await sit(
    { '/': `<style>div { position: fixed; inset: 0 }</style><button>Send</button><main id=root>${cover}</main>` },
    { timeouts },
  );
  expect(await call('browser_click', { target: 'button' })).toContain('covers it: <div role="status">');
});

test('a cover is not named by an attribute that was cut short, which may be part of a secret', async () => {
  const cover = `<div class="${'shadow-lg '.repeat(45)}" data-link="${'Tk7canary'.repeat(80)}">Saved</div>`;
  const timeouts = { actionMs: 3000, navigationMs: 30_000, checkMs: 600 };
  const page = `<style>div { position: fixed; inset: 0 }</style><button>Send</button>${cover}`;
  const { call } = await sit({ '/': page }, { timeouts });
  const reply = await call('browser_click', { target: 'button' });
  expect([reply.includes('covers it'), reply.includes('Tk7')]).toEqual([true, false]);
});

test("a case tells an address only when it is new, a card's link once, and no hidden twin of a control", async () => {
  const { call } = await sit({
    '/': '<p>Hall',
    '/books': `<article><a href=/books/dune>Cover</a><a href=/books/dune>Dune</a><a href=/books/emma>Next</a>
      <button role=combobox>Lent</button><select aria-hidden=true></select></article>`,
  });
  const look = (...steps: unknown[]) => call('qa_case', { criterion: 1, title: 'Books', steps });
  expect(await look(['navigate', '/books'], ['snapshot'])).toBe(
    'Page: /books\n- article {link "Cover" -> /books/dune | link "Dune" -> ditto | link "Next" -> /books/emma | combobox: Lent}',
  );
  expect(await look(['rule', "links[0] == 'Cover'", { links: ['a', { all: true }] }])).toBe(
    'Check 1 held. Found: links has 3 rows: "Cover", "Dune", "Next"',
  );
});

test('an address that is a secret as a whole is not given as a path, of the page, a link or a check', async () => {
  const { call, site } = await sit({
    '/': '<a href=enter/quiet-harbour>In</a>',
    '/enter/quiet-harbour': '<p>Hall',
  });
  redactor.add(`${site.url}/enter/quiet-harbour`);
  const page = await call('browser_snapshot', {});
  const steps = [
    ['click', "link 'In'"],
    ['text', 'Hall'],
    ['url', '/other'],
  ];
  const reply = await call('qa_case', { criterion: 1, title: 'Look', steps });
  expect(page).toMatch(/link "In".* -> \[redacted\]/);
  expect(reply).toMatch(/Check 1 held[^]*Check 2 FAILED/);
  expect(page + reply).not.toContain('quiet-harbour');
});
