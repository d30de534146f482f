import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import type { Entry } from '../../src/proof/recording/entry.js';
import { bench, serve } from './bench.js';

const { live, again } = bench();
// Longer than a test may take, so that a check which waited it out would fail the test.
const checkMs = 3_600_000;

test('a failing check ends once nothing on the page can still change', async () => {
  const agent = await live((await serve({ '/': '<h1>Cart</h1>' })).url, { checkMs });
  await agent.goto('/');
  for (const expected of ['One', 'Two', 'Three'])
    expect((await agent.check({ kind: 'text', expected })).result.outcome).toBe('failed');
});

/** Keeps a transaction open for `ms`, with no timer, and then calls `done`. */
const reading = (ms: number) => `const opening = indexedDB.open("app"), end = Date.now() + ${ms};
  opening.onupgradeneeded = () => opening.result.createObjectStore("auth");
  opening.onsuccess = () => {
    const store = opening.result.transaction("auth").objectStore("auth");
    (function next() { Date.now() > end ? done() : (store.get(1).onsuccess = next) })();
  }`;

test('a step ends only when the page has read its database', async () => {
  const { url } = await serve({
    '/': `<body><script>const done = () => document.body.append("Ready"); ${reading(400)}</script>`,
  });
  const agent = await live(url);
  await agent.goto('/');
  expect(await agent.session.page.innerText('body')).toBe('Ready');
});

test.each([
  ['a file', 'new Blob(["a"]).text()', 'a'],
  [
    'a reader',
    'new Promise((done) => Object.assign(new FileReader(), { onload: ({ target }) => done(target.result) }).readAsText(new Blob(["a"])))',
    'a',
  ],
  ['a cache', 'caches.match("/a").then(String)', 'undefined'],
  ['a digest', 'crypto.subtle.digest("SHA-1", new Uint8Array()).then((sum) => sum.byteLength)', 20],
  [
    'a key that is refused',
    'crypto.subtle.generateKey("none", true, []).catch(({ name }) => name)',
    'NotSupportedError',
  ],
])('work on %s counts until it ends, and gives the page its result', async (_, work, result) => {
  const agent = await live((await serve({ '/': '<h1>Cart</h1>' })).url);
  await agent.goto('/');
  const counts = `(async () => { const work = ${work}; return [__qaLocalWork, await work, await new Promise((done) => setTimeout(() => done(__qaLocalWork), 50))] })()`;
  expect(await agent.session.page.evaluate(counts)).toEqual([1, result, 0]);
});

/** As `reading`, in one transaction after another. */
const readingInPortions = (ms: number) => `const opening = indexedDB.open("app"), end = Date.now() + ${ms};
  opening.onupgradeneeded = () => opening.result.createObjectStore("auth");
  opening.onsuccess = function next() {
    if (Date.now() > end) return done();
    opening.result.transaction("auth").objectStore("auth").get(1).transaction.oncomplete = next;
  }`;

async function afterClickThat(script: string, checkMs: number) {
  const { url } = await serve({
    '/': `<h1>Orders</h1><ul><li>Order 1<li>Order 2</ul>
      <button onclick='const done = () => document.body.append("Order 3"); ${script}'>Go</button>`,
  });
  const agent = await live(url, { checkMs });
  await agent.goto('/');
  await agent.click('button');
  return async (check: object) => (await agent.check({ kind: 'text', expected: 'Order 3', ...check })).result;
}

test.each([
  ['at once', reading],
  ['in portions', readingInPortions],
])('nothing is absent, and nothing fails, while the page still reads its database %s', async (_, read) => {
  const check = await afterClickThat(read(checkMs), 1000);
  for (const not of [true, false])
    expect(await check({ not })).toMatchObject({ outcome: 'unknown', found: expect.stringMatching(/its storage/) });
});

test('an absence waits for what the page reads from its database', async () => {
  const check = await afterClickThat(reading(3500), checkMs);
  expect((await check({ not: true })).outcome).toBe('failed');
});

test('a page that polls its database has finished loading', async () => {
  const check = await afterClickThat('setInterval(() => indexedDB.open("app"), 800)', 1000);
  expect([(await check({ not: true })).outcome, (await check({})).outcome]).toEqual(['held', 'failed']);
});

test.each([
  ['a timer', 'setTimeout(() => setTimeout(done, 400), 800)'],
  ['an answer', 'setTimeout(() => fetch("/").then(() => setTimeout(done, 400)), 800)'],
])('an absence waits for what %s has set in motion since the step', async (_, script) => {
  const check = await afterClickThat(script, checkMs);
  await sleep(900);
  expect((await check({ not: true })).outcome).toBe('failed');
});

test('counted work that fails unhandled is still an error of the page', async () => {
  const { url } = await serve({
    '/': `<h1>Keys</h1><button onclick="crypto.subtle.generateKey('none', true, [])">Go</button>`,
  });
  const agent = await live(url);
  await agent.goto('/');
  await agent.click('button');
  expect((await agent.check({ kind: 'console' })).result.outcome).toBe('failed');
});

test.each([
  ['a database', reading(3200)],
  ['a timer', 'setTimeout(done, 2200)'],
  ['an interval', 'let n = 0; setInterval(() => ++n > 1 && done(), 1100)'],
  [
    'frames',
    'const end = Date.now() + 2200; (function next() { Date.now() > end ? done() : requestAnimationFrame(next) })()',
  ],
  ['a slow image', 'Object.assign(new Image(), { src: "/slow", onerror: done })'],
])('a check waits for %s', async (_, script) => {
  const site = await serve({
    '/': `<button onclick='const done = () => document.body.append("Ready"); ${script}'>Go</button>`,
    '/slow': (_request, response) => void setTimeout(() => response.end(), 2200),
  });
  const agent = await live(site.url, { checkMs });
  await agent.goto('/');
  await agent.click('button');
  expect((await agent.check({ kind: 'text', expected: 'Ready' })).result.outcome).toBe('held');
});

test("a replay judges a button's colour only when it has stopped changing", async () => {
  const { url } = await serve({
    '/': '<style>button { background: red; transition: background 500ms step-end } button:hover { background: blue }</style><button>Go</button>',
  });
  const target = [{ css: 'button' }];
  const { outcomes } = await again(url, [
    { step: { action: 'goto', url: '/' } },
    { step: { action: 'hover', target } },
    { check: { criterion: 1, kind: 'text', expected: 'Go' } },
    { check: { criterion: 2, kind: 'style', target, name: 'background-color', expected: 'red' } },
  ]);
  expect(outcomes).toEqual(['pass', 'fail']);
});

test('a short animation is put to its end, and the time that it would have taken still counts', async () => {
  // It ends only by being cut short: each frame puts it back to its start.
  const { url } = await serve({
    '/': `<style>@keyframes in { from { opacity: 0 } } .open { animation: in 450ms }</style>
      <p id="out" onanimationend="this.textContent = 'Open'">Shut</p><button>Go</button>
      <script>
        document.querySelector('button').onclick = () => {
          out.className = 'open';
          const [fade] = out.getAnimations();
          (function hold() { if (fade.playState === 'running') { fade.currentTime = 0; requestAnimationFrame(hold); } })();
        };
      </script>`,
  });
  const agent = await live(url);
  await agent.goto('/');
  await agent.click('button');
  expect(await agent.session.page.textContent('#out')).toBe('Open');
  const values = { took: { target: '#out', as: 'ms' } };
  expect((await agent.check({ kind: 'rule', expected: 'took >= 400', values })).result.outcome).toBe('held');
});

test('an animation is not cut short while the page has more to do', async () => {
  const { url } = await serve({
    '/': `<style>@keyframes in { from { opacity: 0 } } .open { animation: in 480ms }</style><p id="out">Shut</p>
      <button onclick="out.className = 'open'; const [fade] = out.getAnimations(), finish = fade.finish;
        fade.finish = () => { if (!window.isDone) out.textContent = 'Cut'; finish.call(fade); };
        setTimeout(() => (window.isDone = true), 200)">Go</button>`,
  });
  const agent = await live(url);
  await agent.goto('/');
  await agent.click('button');
  expect(await agent.session.page.textContent('#out')).toBe('Shut');
});

test('a click that no longer changes anything is waited for only while the page can still get further', async () => {
  const { url } = await serve({ '/': '<button onclick="">Go</button>' });
  const entries: Entry[] = [
    { step: { action: 'goto', url: '/' } },
    { step: { action: 'click', target: [{ css: 'button' }] }, effect: 'change' },
    { check: { criterion: 1, kind: 'text', expected: 'Gone' } },
  ];
  expect((await again(url, entries, { checkMs })).outcomes).toEqual(['fail']);
});

test('an animation that loops does not keep a replay waiting for a handler that the click has met', async () => {
  const page = (script: string) => `<style>@keyframes pulse { to { opacity: 0.5 } }</style>
    <h1 style="animation: pulse 1s infinite">Prompts</h1><button id="go">Go</button><script>${script}</script>`;
  // Nothing but the animation tells that this handler is on its way.
  const unannounced = `go.onmouseup = () => AbortSignal.timeout(2200).addEventListener('abort', () => (go.onclick = () => go.append('ne')))`;
  const { url } = await serve({ '/handled': page('go.onclick = () => {}'), '/late': page(unannounced) });
  const tried = (url: string, expected: string, handler?: 'element'): Entry[] => [
    { step: { action: 'goto', url } },
    { step: { action: 'click', target: [{ css: 'button' }] }, effect: 'change', handler },
    { check: { criterion: 1, kind: 'text', expected } },
  ];
  expect((await again(url, tried('/handled', 'Prompts', 'element'), { checkMs })).outcomes).toEqual(['pass']);
  expect((await again(url, tried('/late', 'Gone'), { checkMs })).outcomes).toEqual(['pass']);
});

test.each([
  ['closes', 'leaves', 'failed'],
  ['moves on', 'comes', 'held'],
])('a text that comes late, as its dialog %s, counts only if it stays', async (_, motion, outcome) => {
  const { url } = await serve({
    '/': `<style>@keyframes leaves { to { opacity: 0 } } @keyframes comes { from { opacity: 0.1 } }</style><h1>Doctors</h1>
      <div role="dialog" id="box" onanimationend="${motion === 'leaves' ? 'this.remove()' : ''}">Booked</div>
      <button onclick="setTimeout(() => { box.textContent = 'Fee $160'; box.style.animation = '${motion} 500ms forwards' }, 1500)">Go</button>`,
  });
  const agent = await live(url, { checkMs });
  await agent.goto('/');
  await agent.click('button');
  expect((await agent.check({ kind: 'text', expected: '$160' })).result.outcome).toBe(outcome);
});

test.each([
  ['a text', { expected: 'Ready' }],
  ['an absence', { expected: 'Ready', not: true }],
])('a check that waits for %s ends with no result when the run is stopped', async (_, check) => {
  const { url } = await serve({ '/': '<h1>Cart</h1><script>setTimeout(() => {}, 1_800_000)</script>' });
  const agent = await live(url, { checkMs });
  await agent.goto('/');
  agent.session.options.signal = AbortSignal.timeout(500);
  const { result } = await agent.check({ kind: 'text', ...check });
  expect(result).toMatchObject({ outcome: 'unknown', found: 'The run was stopped.' });
});
