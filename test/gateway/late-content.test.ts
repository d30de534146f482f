// What comes only on scrolling, or a little later, is neither absent nor unchanged.
import { expect, test } from 'vitest';
import { serve } from '../support/browser.js';
import { PAGE, useOneCase } from './one-case.js';

const { tryCase, agentAt, again } = useOneCase();
const NO_DUNE = ['not text', 'Dune'];
const GO = ['click', "button 'Go'"];
const onGo = (script: string) =>
  `<p id=out></p><button id=go>Go</button><script>go.onclick = () => { ${script} }</script>`;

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
    expect(reply).toMatch(new RegExp(`Check 1 ${String(outcome)}[^]*Check 2 held`));
  }
});

test('a part that is slow to come does not keep its like from being scrolled to', async () => {
  const slow = observed(
    `<form>${EMPTY}</form>`,
    'if (isIntersecting) setTimeout(() => (target.textContent = target.title), 900)',
  );
  expect((await tryCase(slow, [['not text', 'Emma']])).reply).toContain('Check 1 FAILED');
});

test('what stays invisible when it is scrolled to is absent, and its like is not scrolled to', async () => {
  const counting = '<script>const stops = []; onscroll = () => stops.push(scrollY)</script>';
  const { reply, session } = await tryCase(`<form>${FADED}</form>${counting}`, [NO_DUNE]);
  expect(reply).toContain('Check 1 held');
  expect(await session.page.evaluate('stops.filter(Boolean).length')).toBe(1);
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
  [
    'a worker',
    `<script>const worker = new Worker(URL.createObjectURL(new Blob(['onmessage = () => setTimeout(() => postMessage(1), 1200)'])));
    worker.onmessage = () => out.append('Dune')</script>${onGo('worker.postMessage(1)')}`,
  ],
  [
    'a loop of animation frames',
    onGo(
      'const end = Date.now() + 1500; (function draw() { Date.now() < end ? requestAnimationFrame(draw) : out.append("Dune") })()',
    ),
  ],
  ['a refresh', '<meta http-equiv=refresh content="2;url=/next">'],
])('an absence waits for what %s brings', async (_, html) => {
  expect((await tryCase(html, html.includes('<button') ? [GO, NO_DUNE] : [NO_DUNE], 8000)).reply).toContain(
    'Check 1 FAILED',
  );
});

test('an absence waits for the next turn of a poll that was running before a write', async () => {
  let news = '';
  const site = await serve({
    '/': `${PAGE}${onGo('fetch("/lend", { method: "POST" })')}
      <script>setInterval(async () => (out.textContent = await (await fetch('/news')).text()), 2500)</script>`,
    '/lend': (_request, response) => response.end((news = 'Dune')),
    '/news': (_request, response) => response.end(news),
  });
  const { call } = await agentAt(site.url, { checkMs: 4000 });
  const reply = await call('qa_case', { criterion: 1, title: 'Lend', steps: [['navigate', '/'], GO, NO_DUNE] });
  expect(reply).toContain('Check 1 FAILED');
});

test('an animation that was looping long before the click is not its work', async () => {
  const looping = '<script>(function draw() { requestAnimationFrame(draw) })()</script>';
  const { session } = await tryCase(looping + onGo(''), [['wait', { time: 0.5 }], GO]);
  expect(await session.page.evaluate(() => __qa.isWorkingOnInput())).toBe(false);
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
