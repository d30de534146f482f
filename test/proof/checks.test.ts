import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { bench, serve } from './bench.js';

const { live, again, redactor } = bench();

async function at(html: string, setting?: Parameters<typeof live>[1], routes = {}) {
  const site = await serve({ '/': html, ...routes });
  const agent = await live(site.url, { checkMs: 50, ...setting });
  await agent.goto('/');
  const outcome = async (request: Parameters<typeof agent.check>[0]) => (await agent.check(request)).result.outcome;
  return { ...agent, outcome, site };
}

const TOAST = `<script>function toast(text, role, ms) {
  const one = Object.assign(document.createElement('div'), { role, className: 'toast', textContent: text });
  document.body.append(one);
  if (ms) setTimeout(() => one.remove(), ms);
}</script>`;

test('text is what a person can read', async () => {
  const { outcome, check } = await at(`<p hidden>hidden</p><p style="opacity:0">clear</p><input value="typed">
    <div style="height:0;overflow:hidden"><p>folded</p></div><details><summary>More</summary>closed</details>
    <span style="position:absolute;width:1px;height:1px;overflow:hidden">spoken</span>
    <h2 style="text-transform:uppercase">Order list</h2><p>Cart<b style="margin-left:4px">3</b></p><p>1<b>3 items</b></p><p>15 left</p>
    <select><option>First<option>unchosen</select><div id="host">slotted</div><iframe srcdoc="framed"></iframe>
    <script>host.attachShadow({ mode: 'open' }).innerHTML = '<p>shadow <slot></slot></p>'</script>`);
  for (const expected of ['hidden', 'clear', 'typed', 'folded', 'closed', 'spoken', 'unchosen', '3 items']) {
    expect(await outcome({ kind: 'text', expected }), expected).toBe('failed');
  }
  for (const expected of ['Order list', 'ORDER LIST', 'Cart 3', 'Cart', 'shadow slotted', 'framed']) {
    expect(await outcome({ kind: 'text', expected }), expected).toBe('held');
  }
  expect((await check({ kind: 'text', expected: 'order List' })).advice).toContain('letter case');
  expect(await outcome({ kind: 'text', expected: 'order list', not: true })).toBe('failed');
  expect(await outcome({ kind: 'text', target: 'h2', expected: 'Order', exact: true })).toBe('failed');
  expect(await outcome({ kind: 'visible', target: "getByText('5 left')" })).toBe('failed');
});

test('oddities of real pages do not get in the way', async () => {
  const agent = await at(
    `<form><input type="hidden" name="labels"><button>Search</button></form><svg><path d="M0 9H90" stroke="red"/></svg>
    <script>new SharedWorker('/events.worker.js')</script>`,
    { checkMs: 5000 },
    { '/events.worker.js': (_request, response) => void response.setHeader('content-type', 'text/javascript').end() },
  );
  expect(await agent.recorder.target('button')).toEqual([{ role: 'button', name: 'Search' }]);
  expect(await agent.outcome({ kind: 'count', target: 'path', expected: 1 })).toBe('held');
  await agent.check({ kind: 'visible', target: "getByRole('button', { name: 'Search' })" });
  const { check, result } = await agent.check({
    kind: 'visible',
    target: "getByRole('button', { name: 'Delete' })",
    not: true,
  });
  expect([result.outcome, check.during]).toEqual(['held', undefined]);
});

test('a malformed check is refused and not recorded, and a hollow one is marked', async () => {
  const { check, entries } = await at('<h1>Hi</h1><p>a</p><p>b</p><ul><li>only</li></ul>');
  await expect(check({ kind: 'text', target: 'p', expected: 'c' })).rejects.toThrow('matches 2 elements');
  await expect(check({ kind: 'visible', target: 'p[', not: true })).rejects.toThrow('valid');
  await expect(check({ kind: 'count', target: 'p:nonsense', expected: 0 })).rejects.toThrow('valid');
  await expect(check({ kind: 'text', target: '#none', expected: 'a', not: true })).rejects.toThrow('not found');
  await expect(check({ kind: 'visible', target: 'e99' })).rejects.toThrow('no longer on the page');
  await expect(check({ kind: 'count', target: 'p' })).rejects.toThrow('needs expected');
  await expect(check({ kind: 'state', target: 'h1', expected: 'unchecked' })).rejects.toThrow('Target the control');
  await expect(check({ kind: 'style', target: 'h1', name: 'color', expected: 'reddish', not: true })).rejects.toThrow(
    'not a CSS value',
  );
  expect(entries).toHaveLength(1);
  const vacuous = [
    { kind: 'visible', target: 'body' },
    { kind: 'text', expected: '' },
    { kind: 'url', expected: '/' },
    { kind: 'count', target: 'p', expected: '>=0' },
    { kind: 'order', target: 'ul', expected: 'ascending' },
  ] as const;
  for (const request of vacuous) expect((await check(request)).result.vacuous, request.kind).toBeDefined();
});

test('what comes as a part of a dialog is news only if it goes by itself', async () => {
  const agent = await at(`<button onclick="show()">Pick</button><script>
    function show() {
      setTimeout(() => {}, 600000);
      document.body.insertAdjacentHTML('beforeend', \`<div role="dialog" id="box"><p aria-live="polite" id="month">May</p>
        <button onclick="month.textContent = 'June'">Next</button><button onclick="box.remove()">Close</button></div>\`);
    }</script>`);
  const { session } = agent;
  const newsAfter = async (button: string) => (await agent.click(`text=${button}`), session.news());
  expect(await newsAfter('Pick')).toEqual([]);
  expect(await newsAfter('Close')).toEqual([]);
  expect(await newsAfter('Pick')).toEqual([]);
  await session.page.evaluate('box.remove()');
  expect(await session.news()).toEqual(['A message showed and vanished: "May"']);
  await newsAfter('Pick');
  expect(await newsAfter('Next')).toEqual(['A message shows: "June"']);
});

test('a live region that comes amid new content is no news, unlike an alert there or one that comes alone', async () => {
  const agent = await at('<main></main><script>setTimeout(() => {}, 600000)</script>');
  const newsOf = async (html: string) => {
    await agent.session.page.locator('main').evaluate((main, more) => main.insertAdjacentHTML('beforeend', more), html);
    return agent.session.news();
  };
  expect(await newsOf('<div><p aria-live="polite">May</p>1 2 3</div>')).toEqual([]);
  expect(await newsOf('<div><p role="alert">Too late</p>1 2 3</div>')).toEqual(['A message shows: "Too late"']);
  expect(await newsOf('<div><p aria-live="polite">Saved</p></div>')).toEqual(['A message shows: "Saved"']);
});

test('a count that fails for want of hidden matches says so', async () => {
  const agent = await at('<h1>Shop</h1><a>Buy</a><a style="opacity: 0">Buy</a><a style="opacity: 0">Buy</a>');
  const counted = (expected: number) => agent.check({ kind: 'count', target: 'a', expected });
  expect(await counted(3)).toMatchObject({
    result: { outcome: 'failed', found: '1' },
    advice: expect.stringContaining('2 more match and are hidden'),
  });
  expect((await counted(5)).advice).toBeUndefined();
});

test('a toast can be checked after it has gone, and a replay agrees', async () => {
  const agent = await at(
    `${TOAST}<button onclick="toast('Order saved', 'status', 600000)">Save</button><button>Other</button>`,
    { checkMs: 300 },
  );
  await agent.click('text=Save');
  const ref = await agent.ref('Order saved');
  expect(await agent.session.news()).toEqual(['A message shows: "Order saved"']);
  await agent.session.page.locator('.toast').evaluate((toast) => toast.remove());
  const { result } = await agent.check({ kind: 'text', target: ref, expected: 'Order saved' });
  expect(result).toMatchObject({ outcome: 'held', screenshot: [...agent.session.toastScreenshots.values()][0] });
  expect(await agent.outcome({ kind: 'visible', target: ref })).toBe('held');
  expect(await agent.outcome({ kind: 'visible', target: '.toast' })).toBe('held');
  expect(await agent.outcome({ kind: 'text', target: ref, expected: 'Order deleted', criterion: 2 })).toBe('failed');
  expect((await again(agent.site.url, agent.entries)).outcomes).toEqual(['pass', 'fail']);
  // Having been seen to come, it is now only asked to go.
  expect(await agent.outcome({ kind: 'text', expected: 'Order saved', not: true })).toBe('held');
  await agent.click('text=Other');
  expect(await agent.outcome({ kind: 'text', expected: 'Order saved' })).toBe('failed');
});

test("an earlier action's toast does not hold up a check of words that the page has too", async () => {
  const agent = await at(
    `${TOAST}<button onclick="toast('Dune added', 'status', 50000)">Add</button><button>Next</button><p>Dune</p>`,
    {
      checkMs: 60_000,
    },
  );
  await agent.click('text=Add');
  await agent.click('text=Next');
  expect(await agent.outcome({ kind: 'text', expected: 'Dune' })).toBe('held');
  expect(await agent.session.page.getByRole('status').innerText()).toBe('Dune added');
});

test("an earlier action's toast does not answer while it slides out either", async () => {
  const agent = await at(
    `<button onclick="note.textContent = 'Saved'; setTimeout(() => note.animate({ translate: '0 9px' }, 900).finished.then(() => note.remove()), 2000)">Works</button>
    <button>Broken</button><p id=note role=status></p>`,
    { checkMs: 4000 },
  );
  await agent.click('text=Works');
  await agent.click('text=Broken');
  expect(await agent.outcome({ kind: 'text', expected: 'Saved' })).toBe('failed');
});

test("an earlier action's toast does not answer for a later one", async () => {
  const agent = await at(
    `${TOAST}<button onclick="toast('Saved', 'status', 2500)">Works</button><button>Broken</button>`,
    { checkMs: 3000 },
  );
  await agent.click('text=Works');
  await agent.click('text=Broken');
  expect(await agent.outcome({ kind: 'text', expected: 'Saved' })).toBe('failed');
});

test('"no error" is not fooled by one that came and went, or comes late', async () => {
  const agent = await at(
    `${TOAST}<button onclick="toast('Failed', 'alert', 200)">Brief</button>
    <button onclick="setTimeout(() => toast('Failed', 'alert', 200), 1200)">Late</button>`,
    { checkMs: 5000 },
  );
  await agent.click('text=Brief');
  await agent.session.page.locator('.toast').waitFor({ state: 'detached' });
  expect(await agent.outcome({ kind: 'visible', target: "getByRole('alert')", not: true })).toBe('failed');
  expect(await agent.outcome({ kind: 'count', target: '.toast', expected: 0 })).toBe('failed');
  expect(await agent.outcome({ kind: 'visible', target: '.toast', not: true, during: 'now' })).toBe('held');
  await agent.click('text=Late');
  expect(await agent.outcome({ kind: 'text', expected: 'Failed', not: true })).toBe('failed');
});

test('what shows only on the way to the final state is not evidence', async () => {
  const agent = await at(
    `<p role="status" id="state">Old name</p><button onclick="rename()">Rename</button>
    <script>async function rename() { state.textContent = 'New name'; await fetch('/slow'); state.textContent = 'Old name'; }</script>`,
    {},
    { '/slow': (_request, response) => void setTimeout(() => response.writeHead(409).end(), 400) },
  );
  await agent.click('text=Rename');
  await agent.session.page.getByText('Old name').waitFor();
  const { result, advice } = await agent.check({ kind: 'text', expected: 'New name' });
  expect([result.outcome, advice]).toEqual(['failed', expect.stringContaining('was replaced')]);
  expect(await agent.outcome({ kind: 'text', expected: 'New name', during: 'action' })).toBe('held');
});

test('nothing is concluded from a page that is loading, did not load, or was denied its data', async () => {
  const agent = await at(
    '<h1>Orders</h1><script>fetch("/never")</script>',
    { writes: 'none' },
    {
      '/never': () => undefined,
      '/blank': '',
      '/posts': '<h1>Orders</h1><script>fetch("/query", { method: "POST" })</script>',
      '/down': (_request, response) => void response.writeHead(503).end('Back soon'),
    },
  );
  const absent = async () => (await agent.check({ kind: 'text', expected: 'Error', not: true })).result;
  expect(await absent()).toMatchObject({
    outcome: 'unknown',
    found: expect.stringContaining('GET /never has no answer'),
  });
  expect(await agent.outcome({ kind: 'text', expected: 'Ada' })).toBe('unknown');
  expect(await agent.outcome({ kind: 'text', expected: 'Orders' })).toBe('held');
  await agent.goto('/missing');
  expect((await absent()).vacuous).toContain('404');
  await agent.goto('/blank');
  expect((await absent()).vacuous).toContain('blank');
  await agent.goto('/posts');
  expect(await absent()).toMatchObject({ outcome: 'unknown', found: expect.stringContaining('refused POST /query') });
  await agent.goto('/down');
  expect(await agent.outcome({ kind: 'text', expected: 'Orders' })).toBe('unknown');
});

test('a secret is in no result, locator or picture', async () => {
  const page = (
    secret: string,
  ) => `<input type="password" aria-label="Password" value="${secret}"><input value="${secret}">
    <p id="key">Key: <b>${secret.slice(0, 5)}</b>${secret.slice(5)}</p><button style="width:300px" id="copy">${secret}</button>`;
  const secrets = ['first-secret-value', 'another-one-entirely-x'];
  for (const secret of secrets) redactor.add(secret);
  const agent = await at(page(secrets[0]!), {}, { '/other': page(secrets[1]!) });
  await expect(agent.check({ kind: 'value', target: '[type=password]', expected: 'guess' })).rejects.toThrow(
    'never read',
  );
  await expect(agent.check({ kind: 'attribute', target: '[type=password]', name: 'value' })).rejects.toThrow(
    'never read',
  );
  await expect(agent.check({ kind: 'text', expected: secrets[0] })).rejects.toThrow('secret');
  expect((await agent.check({ kind: 'text', target: '#key', expected: 'None' })).result.found).toBe(
    '"Key: [redacted]"',
  );
  expect(await agent.recorder.target('button')).toEqual([{ css: '#copy' }]);
  await agent.goto('/');
  const first = readFileSync((await agent.session.screenshot())!);
  await agent.goto('/other');
  expect(readFileSync((await agent.session.screenshot())!).equals(first)).toBe(true);
});

test('the last of 5,000 rows is checked by its content, and pictured without scrolling', async () => {
  const rows = Array.from({ length: 5000 }, (_, index) => `<tr><td>Item ${index}<td>${index % 7}`).join('');
  const agent = await at(`<table><thead><tr><th>Name<th>Stock</thead>${rows}</table>`);
  const { check, result } = await agent.check({ kind: 'text', target: 'tr:nth-child(5000) > td + td', expected: '1' });
  expect(check.target).toEqual([{ css: 'tr', containing: 'Item 4999' }, { column: 'Stock' }]);
  expect(result).toMatchObject({ outcome: 'held', mark: { y: expect.closeTo(0.95, 1) } });
  expect(await agent.session.page.evaluate(() => scrollY)).toBe(0);
});

test('a check of a list marks all of its items', async () => {
  const item = (text: string, top: number) =>
    `<p style="position:absolute;margin:0;left:128px;top:${top}px;width:256px;height:72px">${text}</p>`;
  const { check } = await at(item('b', 72) + item('a', 288));
  const mark = { x: 0.1, y: 0.1, width: expect.closeTo(0.2), height: expect.closeTo(0.4) };
  expect((await check({ kind: 'order', target: 'p', expected: 'ascending' })).result).toMatchObject({ mark });
  expect((await check({ kind: 'count', target: 'p', expected: 2 })).result).toMatchObject({ mark });
});

test('an absence shows nothing on an error page that is answered with 200', async () => {
  const { check, goto } = await at('<h1>Returns</h1><ul><li>Parcel not found? Write to us.</ul>', undefined, {
    '/typo': '<h1>This topic does not exist yet</h1>',
  });
  const absent = async () => (await check({ kind: 'text', expected: '130 days', not: true })).result;
  expect(await absent()).not.toHaveProperty('vacuous');
  await goto('/typo');
  expect((await absent()).vacuous).toContain('does not exist');
});

test('a list can be checked to have exactly one item', async () => {
  const { check } = await at('<ul><li>Tea</ul><ol><li>Tea<li>Jam</ol>');
  const only = (target: string, exact?: boolean) => check({ kind: 'order', target, expected: ['Tea'], exact });
  expect([(await only('ul li', true)).result.outcome, (await only('ol li', true)).result.outcome]).toEqual([
    'held',
    'failed',
  ]);
  expect([(await only('ul li')).result.outcome, (await only('ol li')).result.outcome]).toEqual(['held', 'failed']);
  // "Not Tea" may mean that it is absent, which is more than that it is not alone.
  await expect(check({ kind: 'order', target: 'ol li', expected: ['Tea'], not: true })).rejects.toThrow('with exact');
});
