import { expect, onTestFinished, test } from 'vitest';
import { serveOverHttp } from '../../src/gateway/http.js';
import { refOf, useGateway } from './setup.js';

const { sit, redactor } = useGateway();
const filler = Array.from({ length: 20 }, (_, n) => `<p>Paragraph number ${n}</p>`).join('');

test('an action answers with what changed, and with the whole page when things have moved', async () => {
  const { call, first } = await sit({
    '/': `<ul id=list><li>Apple<li>Pear<li id=old>Plum</ul>${filler}
      <button onclick="old.remove(); list.insertAdjacentHTML('beforeend', '<li>Quince')">Swap</button>
      <button onclick="list.append(list.firstChild)">Rotate</button>`,
  });
  const swapped = await call('browser_click', { target: refOf(first, /"Swap"/) });
  expect(swapped).toMatch(/New or changed[^]*Quince[^]*Gone:[^]*Plum/);
  expect(swapped).not.toContain('Paragraph');
  expect(await call('browser_click', { target: refOf(first, /"Rotate"/) })).toMatch(
    /Pear[^]*Quince[^]*Apple[^]*Paragraph/,
  );
});

test('a huge table gives a small reply, and any row can be found and checked by its ref', async () => {
  const rows = Array.from({ length: 1500 }, (_, n) => `<tr><td>Parcel ${n}<td>${n * 2} g`).join('');
  const { call, check, first } = await sit({ '/': `<table>${rows}</table><footer>The end</footer>` });
  expect(first.length).toBeLessThan(13_000);
  expect(first).toMatch(/more, left out[^]*The end/);
  const found = await call('browser_find', { text: 'parcel 1234' });
  expect(await check('text', { target: refOf(found, /2468 g/), expected: '2468 g' })).toContain('held');
});

test('forms, dialogs, tabs and uploads are steps', async () => {
  const { call, check, gateway, first } = await sit(
    {
      '/': `<input aria-label=Name><input type=checkbox aria-label=Gift><select aria-label=Size><option>S<option>L</select>
        <input type=file aria-label=Logo onchange="out.textContent = this.files[0].name">
        <button onclick="alert('Careful'); out.textContent = prompt('Why?')">Ask</button><p id=out>-</p><a href=/two target=_blank>More</a>`,
      '/two': '<h1>Second tab</h1>',
    },
    { uploads: ['logo.txt'] },
  );
  const field = (name: string, type: string, value: string) => ({
    target: refOf(first, new RegExp(`"${name}"`)),
    type,
    value,
  });
  expect(
    await call('browser_fill_form', {
      fields: [field('Name', 'textbox', 'Ada'), field('Gift', 'checkbox', 'true'), field('Size', 'combobox', 'L')],
    }),
  ).toMatch(/Ada[^]*\[checked\][^]*"L" \[selected\]/);

  expect(await call('browser_click', { target: refOf(first, /"Logo"/) })).toContain('file chooser is open');
  expect(await call('browser_file_upload', { paths: ['private.txt'] })).toContain("only the ticket's files");
  expect(await call('browser_file_upload', { paths: ['logo.txt'] })).toMatch(/paragraph.*logo\.txt/);

  expect(await call('browser_click', { target: refOf(first, /"Ask"/) })).toContain('prompt dialog asks "Why?"');
  expect(await call('browser_snapshot')).toContain('browser_handle_dialog');
  expect(await call('browser_handle_dialog', { accept: true, promptText: 'Because' })).toMatch(/Careful[^]*Because/);

  expect(await call('browser_click', { target: refOf(first, /"More"/) })).toMatch(/Tabs: 0 \(current\).*; 1 .*\/two/);
  expect(await call('browser_tabs', { action: 'select', index: 1 })).toContain('Second tab');
  expect(await check('url', { expected: '/two' })).toContain('held');
  expect(await call('browser_tabs', { action: 'close' })).toContain('Because');

  const actions = gateway.evidence.entries.flatMap((entry) => ('step' in entry ? entry.step.action : []));
  expect(actions.join(' ')).toBe('goto type tick select click upload click dialog click tab tab');
});

test('passwords are neither shown nor taken, and known secrets are redacted', async () => {
  redactor.add('canary-in-the-page');
  const { call, first } = await sit({
    '/': `<label id=label>Key <input type=password placeholder=hint value=never-told></label><input type=password aria-label=Pin value=nor-this>
      <input aria-label=Plain value=visible><p title=canary-in-the-page>canary-in-the-page</p>`,
  });
  const inspected = [
    await call('qa_inspect', { target: 'body > *' }),
    await call('qa_inspect', { target: refOf(first, /"Pin"/), styles: ['color'] }),
  ];
  expect(inspected[1]).toMatch(/1 matching[^]*width=\d+[^]*color: rgb/);
  expect(first).toContain('visible');
  expect([first, ...inspected].join()).not.toMatch(/never-told|nor-this|canary/);
  expect(await call('browser_type', { target: '#label', text: 'guess' })).toContain('Refused');
  await call('browser_click', { target: '#label input' });
  expect(await call('browser_press_key', { key: 'g' })).toContain('Refused');
});

test('only the holder of the token reaches the tools, and the unsafe ones are not among them', async () => {
  const { gateway, call } = await sit({ '/': '<h1>Home</h1>' });
  const endpoint = await serveOverHttp(gateway);
  onTestFinished(() => endpoint.close());
  const list = (token: string) =>
    fetch(endpoint.url, {
      method: 'POST',
      headers: {
        authorization: `Bearer ${token}`,
        'content-type': 'application/json',
        accept: 'application/json, text/event-stream',
      },
      body: JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/list' }),
    });
  expect((await list('x'.repeat(endpoint.token.length))).status).toBe(401);
  const listing = await (await list(endpoint.token)).text();
  expect(listing).toContain('qa_finish');
  expect(listing).not.toMatch(/unsafe|browser_evaluate|cookie|storage|filename/);
  expect(await call('browser_run_code_unsafe', { code: '1' })).toContain('There is no tool');
});

test('what a snapshot shows can be used as it is: a link by its ref or its relative address, a cell for its badge', async () => {
  const filter = (name: string) =>
    `<h3>By ${name}</h3><div>&#xf00c;</div><ul><li><a href="?${name}=1">Yes</a></li></ul>`;
  const cells = '<td><b style="color: red; background: pink">Late</b></td><td>Due <b style="color: red">now</b></td>';
  const { call, check, finish, gateway } = await sit(
    {
      '/': 'Home',
      '/users/': `${filter('staff')}${filter('active')}<table><tr>${cells}</tr></table>`,
      '/users/new': '<h1>New user</h1>',
    },
    { criteria: ['Choosing "Yes" under staff filters the list.'] },
  );
  await call('browser_navigate', { url: '/users/' });
  expect(await call('browser_navigate', { url: 'new' })).toContain('New user');
  expect(await call('browser_press_key', { key: 'F5' })).toContain('Use browser_navigate');
  const page = await call('browser_navigate', { url: '/users/' });
  expect(await check('style', { target: refOf(page, /cell "Late"/), name: 'color', expected: 'red' })).toContain(
    'held',
  );
  expect(await check('style', { target: refOf(page, /cell "Due/), name: 'color', expected: 'black' })).toContain(
    'held',
  );
  expect(await check('style', { target: refOf(page, /cell "Late"/), name: 'background', expected: 'pink' })).toContain(
    'held',
  );
  expect(page).not.toContain('\uf00c');
  await call('browser_click', { target: refOf(page, /link "Yes"/) });
  await check('url', { expected: '/users/?staff=1' });
  expect(await finish('pass')).toContain('Accepted');
  expect(gateway.evidence.entries.at(-2)).toMatchObject({ step: { target: [{ role: 'link', name: 'Yes' }] } });
});
