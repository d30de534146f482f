import { text as bodyOf } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import type { Entry } from '../../src/proof/recording/entry.js';
import { prune } from '../../src/proof/recording/prune.js';
import { writeFiles } from '../support/scratch.js';
import { bench, serve } from './bench.js';

const { live, again, folder } = bench();

test('locators hold neither the expected nor the present value, and survive a new build', async () => {
  const page = (build: string, status: string, reversed: boolean) => {
    const flip = (all: string[]) => (reversed ? all.toReversed() : all).join('');
    const row = (name: string, state: string) =>
      `<tr id="row-${build}${name}">${flip([`<td>${name}`, `<td><span class="is-${state} ${state}">${state}</span>`, '<td><button>Open</button>'])}`;
    const card = (title: string, value: string) => `<div class="card"><h3>${title}</h3><p>${value}</p></div>`;
    return `<h1 class="css-${build}">${status} orders</h1>
      <table><thead><tr>${flip(['<th>Name', '<th>Status', '<th>'])}</thead>${flip([row('Ada', 'late'), row('Grace', status)])}</table>
      <div>${flip([card('Revenue', `${status} 5`), card('Returns', '2')])}</div>
      <dl>${flip([`<dt>Payment<dd id=":r${build}:">${status} by card`, '<dt>City<dd>Oslo'])}</dl><div id="host"></div>
      <script>host.attachShadow({ mode: 'open' }).innerHTML = '<div><i>Stamp</i><output>${status}!</output></div>'</script>`;
  };
  const [before, after] = [
    await serve({ '/': page('1x2y3', 'wrong', false) }),
    await serve({ '/': page('9q8r7', 'paid', true) }),
  ];
  const agent = await live(before.url, { checkMs: 50 });
  await agent.goto('/');
  const targets = [
    await agent.ref('cell "wrong"'),
    '.wrong',
    await agent.ref('wrong 5'),
    await agent.ref('by card'),
    await agent.ref('wrong!'),
    "getByRole('heading', { name: 'wrong orders' })",
  ];
  for (const target of targets) {
    const { check, result } = await agent.check({ kind: 'text', target, expected: 'paid' });
    expect(result).toMatchObject({ outcome: 'failed', found: expect.stringContaining('wrong') });
    expect(JSON.stringify(check.target)).not.toMatch(/wrong|paid|1x2y3|nth/);
  }
  expect(await agent.recorder.target('button >> nth=1')).toEqual([
    { css: 'tr', containing: 'Grace' },
    { role: 'button', name: 'Open' },
  ]);
  const replayed = await again(after.url, agent.entries);
  expect(replayed.criteria.get(1)).toMatchObject({ outcome: 'pass' });
});

test('ids that the server generates are learned again on each replay', async () => {
  const names: Record<number, string> = {};
  let next = 7;
  const site = await serve({
    '/': `<form method="post" action="/orders"><input name="name" aria-label="Name"></form>
      <button onclick="fetch('/notes', { method: 'POST' }).then((r) => r.json()).then(({ id }) => (out.textContent = 'Note #' + id))">Note</button><p id="out"></p>`,
    '/orders': (request, response) =>
      void bodyOf(request).then((body) => {
        names[next] = new URLSearchParams(body).get('name')!;
        response.writeHead(303, { location: `/orders/${next++}` }).end();
      }),
    '/notes': (_request, response) =>
      void response.setHeader('content-type', 'application/json').end(`{"id":${next++}}`),
    '*': ({ url }) =>
      `<h1>Order ${url!.split('/')[2]}</h1><p>${names[Number(url!.split('/')[2])]}, 7 lines, {{unique}}</p>`,
  });
  const agent = await live(site.url, { checkMs: 5000, variables: { unique: 'first' } });
  await agent.goto('/');
  await agent.type('input', 'Cup {{unique}}');
  await agent.step({ action: 'press', key: 'Enter' });
  await agent.check({ kind: 'url', expected: '/orders/7' });
  await agent.goto('/');
  await agent.click('button');
  await agent.check({ kind: 'text', expected: 'Note #8' });
  await agent.goto('/orders/7');
  await agent.check({ kind: 'text', expected: 'Order 7 Cup first, 7 lines, {{!unique}}' });
  const entries = prune(agent.entries);
  expect(entries.at(-1)).toMatchObject({
    check: { expected: 'Order {{orderId}} Cup {{unique}}, 7 lines, {{!unique}}' },
  });
  const replayed = await again(site.url, entries, { checkMs: 5000, variables: { unique: 'second' } });
  expect(replayed.criteria.get(1)).toMatchObject({ outcome: 'pass' });
  expect(replayed.steps.at(-1)).toBe('Open /orders/9');
});

test('every sort of step replays', async () => {
  writeFiles(folder, { 'note.txt': 'hello' });
  const site = await serve({
    '/': `<style>@media print { h1 { display: none } }</style><h1 onmouseenter="say('hover')">Home</h1><p id="log"></p>
      <input type="checkbox" onchange="say('tick')"><select onchange="say(value)"><option>a<option>b</select>
      <button onclick="say(prompt('Name?')); alert('Thanks')">Ask</button><input type="file" onchange="say(files[0].name)">
      <a href="/next" target="_blank">Popup</a><a href="/next">Next</a><script>const say = (word) => log.append(word + ' ')</script>`,
    '/next': '<h1>Next page</h1>',
  });
  const text = (expected: string): Entry => ({ check: { criterion: 1, kind: 'text', expected } });
  const { criteria, steps } = await again(
    site.url,
    [
      { step: { action: 'goto', url: '/' } },
      { step: { action: 'hover', target: [{ css: 'h1' }] } },
      { step: { action: 'tick', target: [{ role: 'checkbox' }], checked: true } },
      { step: { action: 'select', target: [{ role: 'combobox' }], values: ['b'] } },
      { step: { action: 'click', target: [{ text: 'Ask' }] } },
      { step: { action: 'dialog', accept: true, text: 'Ada' } },
      { check: { criterion: 1, kind: 'dialog', expected: 'Thanks' } },
      { step: { action: 'click', target: [{ css: '[type=file]' }] } },
      { step: { action: 'upload', files: ['note.txt'] } },
      text('tick b Ada note.txt'),
      text('hover'),
      { step: { action: 'click', target: [{ text: 'Popup' }] } },
      { step: { action: 'tab', do: 'select', index: 1 } },
      text('Next page'),
      { step: { action: 'tab', do: 'close' } },
      { step: { action: 'click', target: [{ text: 'Next' }] } },
      { step: { action: 'wait', text: 'Next page' } },
      { step: { action: 'back' } },
      { step: { action: 'resize', width: 400, height: 700 } },
      { check: { criterion: 1, kind: 'size', target: [{ css: 'h1' }], name: 'width', expected: '384' } },
      { step: { action: 'media', media: 'print' } },
      { check: { criterion: 1, kind: 'visible', target: [{ css: 'h1' }], not: true } },
    ],
    { checkMs: 5000 },
  );
  expect(criteria.get(1), steps.join('\n')).toMatchObject({ outcome: 'pass' });
});

test('what cannot be reached is broken, what is wrong fails, and an app that is down is a fault', async () => {
  const site = await serve({ '/': '<h1>Home</h1>' });
  const home: Entry = { step: { action: 'goto', url: '/' } };
  const gone = [{ role: 'button', name: 'Gone' }];
  const holds = (criterion: number): Entry => ({ check: { criterion, kind: 'text', expected: 'Home' } });
  const entries: Entry[] = [
    home,
    { check: { criterion: 1, kind: 'text', target: gone, expected: 'x' } },
    { check: { criterion: 2, kind: 'visible', target: gone } },
    { check: { criterion: 3, kind: 'text', expected: '{{missing}}' } },
    { step: { action: 'click', target: gone } },
    holds(4),
    home,
    holds(5),
    { step: { action: 'goto', url: '/404' } },
    { check: { criterion: 6, kind: 'visible', target: gone, not: true } },
    { step: { action: 'click', target: gone }, wrote: true },
    home,
    holds(7),
  ];
  const { outcomes, criteria } = await again(site.url, entries, { checkMs: 50, actionMs: 200 });
  expect(outcomes).toEqual(['broken', 'fail', 'broken', 'broken', 'pass', 'broken', 'broken']);
  expect(criteria.get(4)!.detail).toBe('Step 2 could not be taken: Click button "Gone". The element was not found.');
  site.close();
  expect(new Set((await again(site.url, entries)).outcomes)).toEqual(new Set(['fault']));
});
