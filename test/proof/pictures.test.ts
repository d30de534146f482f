import { readFileSync } from 'node:fs';
import type { Page } from 'playwright';
import { expect, test, vi } from 'vitest';
import type { Evaluated } from '../../src/proof/checks/check.js';
import { replay } from '../../src/proof/recording/replay.js';
import { masksIn, textIn } from '../../src/proof/session/screenshot.js';
import { beginPicture } from '../../src/proof/session/early-picture.js';
import { bench, serve } from './bench.js';

const { live, open, folder } = bench();

/** The ids of what lies under the middle of each mark, in a picture of the window. */
function marked(page: Page, { mark, otherMark }: Evaluated) {
  const middles = [mark, otherMark].flatMap((one) =>
    one ? { x: one.x + one.width / 2, y: one.y + one.height / 2 } : [],
  );
  return page.evaluate(
    (all) => all.map(({ x, y }) => document.elementFromPoint(x * innerWidth, y * innerHeight)?.id),
    middles,
  );
}

test('a mark is around the words that matched, and around both things that were compared', async () => {
  const rows = Array.from({ length: 80 }, (_, at) => `<tr><td id="r${at}">Order ${at}</td><td>open</td></tr>`);
  const { url } = await serve({
    '/': `<a id="decoy">my order renamed</a><div style="display:flex;gap:400px"><p id="a">A</p><p id="b" style="margin-top:40px">B</p></div>
      <p id="real">Order renamed</p><div style="height:30px;overflow:auto"><p style="margin-top:90px">Scrolled away</p></div>
      <table>${rows.join('')}</table>`,
  });
  const agent = await live(url);
  await agent.goto('/');
  const { page } = agent.session;
  const result = async (request: Parameters<typeof agent.check>[0]) => (await agent.check(request)).result;

  expect(await marked(page, await result({ kind: 'text', expected: 'Order renamed' }))).toEqual(['real']);
  expect(await marked(page, await result({ kind: 'text', target: 'table', expected: 'Order 7' }))).toEqual(['r7']);
  const aligned = await result({ kind: 'aligned', target: '#a', other: '#b', expected: 'top' });
  expect([aligned.outcome, aligned.url, await marked(page, aligned)]).toEqual(['failed', `${url}/`, ['a', 'b']]);
  expect((await result({ kind: 'text', expected: 'Scrolled away' })).mark).toBeUndefined();

  const low = await result({ kind: 'text', target: 'table', expected: 'Order 60' });
  expect(low.screenshot).not.toBe(aligned.screenshot);
  expect(low.mark!.height).toBeLessThan(0.05);
  expect(low.mark!.y).toBeCloseTo(0.49, 1);
  const beside = await result({ kind: 'text', target: 'table', expected: 'Order 62' });
  expect(beside.screenshot).toBe(low.screenshot);
  expect(beside.mark!.y - low.mark!.y).toBeGreaterThan(2 * low.mark!.height);
  expect((await result({ kind: 'text', expected: 'Order renamed' })).screenshot).toBe(aligned.screenshot);
  const whole = await result({ kind: 'count', target: 'tr', expected: 80 });
  expect(whole.mark!.y + whole.mark!.height).toBeLessThan(1);
});

test('a message that has gone is shown and marked as it was', async () => {
  const { url } = await serve({
    '/': `<a>order renamed</a><p id="toast" role="status" style="position:fixed;right:0;bottom:0;margin:0"></p>
      <button onclick="toast.textContent = 'Order renamed'; setTimeout(() => {}, 600000)">Save</button>`,
  });
  const agent = await live(url);
  await agent.goto('/');
  await agent.click('button');
  await agent.session.news();
  const [whileShown] = agent.session.toastScreenshots.values();
  await agent.session.page.locator('#toast').evaluate((toast) => toast.remove());
  const { result } = await agent.check({ kind: 'text', expected: 'Order renamed' });
  expect(result).toMatchObject({ outcome: 'held', screenshot: whileShown });
  expect(Math.min(result.mark!.x, result.mark!.y)).toBeGreaterThan(0.8);
});

test('a replay pictures each step, and a check on an unchanged page takes no other picture', async () => {
  const { url } = await serve({ '/': '<h1>Shop</h1><input aria-label="Name">' });
  const agent = await live(url);
  await agent.goto('/');
  await agent.type('input', 'Ada');
  await agent.check({ kind: 'text', expected: 'Shop' });
  const options = { root: folder, credential: async () => '', actionMs: 10_000, screenshots: 'steps' } as const;
  const { steps, checks } = await replay(await open(url), agent.entries, options);
  expect(new Set(steps.map(({ screenshot }) => screenshot && readFileSync(screenshot, 'base64'))).size).toBe(2);
  expect(checks[0]!.result).toMatchObject({ screenshot: steps[1]!.screenshot, mark: {} });
});

test('a picture taken while the page settles serves only if nothing has changed or become secret since', async () => {
  const { url } = await serve({ '/': '<h1>Shop</h1><p>Key Wombat-Heron-31</p><input>' });
  const agent = await live(url);
  await agent.goto('/');
  const { page, options } = agent.session;
  const servesAfter = async (change: () => unknown) => {
    const early = beginPicture(agent.session, AbortSignal.abort());
    expect(await early()).toBeInstanceOf(Buffer);
    await change();
    return (await early()) !== undefined;
  };
  expect(await servesAfter(() => {})).toBe(true);
  expect(await servesAfter(() => page.locator('h1').evaluate((one) => (one.style.color = 'red')))).toBe(false);
  expect(await servesAfter(() => page.locator('input').evaluate((one) => (one.ariaInvalid = 'true')))).toBe(false);
  expect(await servesAfter(() => page.locator('input').fill('Ada'))).toBe(false);
  expect(await servesAfter(() => options.redactor.add('Wombat-Heron-31'))).toBe(false);
  expect(await beginPicture(agent.session, AbortSignal.abort())()).toBeUndefined();
});

test('a page that changes while it settles is pictured again, also beside an endless animation', async () => {
  const style = '<style>i { animation: pulse 1s infinite } @keyframes pulse { to { visibility: visible } }</style>';
  const { url } = await serve({ '/': `${style}<h1>Shop</h1><i>Live</i>` });
  const agent = await live(url);
  await agent.goto('/');
  const { page } = agent.session;
  const taking = vi.spyOn(page, 'screenshot');
  const settled = new AbortController();
  const early = beginPicture(agent.session, settled.signal);
  await expect.poll(() => taking.mock.settledResults[0]?.type, { timeout: 20_000 }).toBe('fulfilled');
  await page.locator('h1').evaluate((one) => (one.textContent = 'Orders'));
  await expect.poll(() => taking.mock.calls.length, { timeout: 20_000 }).toBe(2);
  settled.abort();
  expect(await early()).toBe(await taking.mock.results[1]!.value);
});

test('a field in a shadow root is searched for secrets too', async () => {
  const { url } = await serve({
    '/': '<input value="Ada"><p><template shadowrootmode="open"><input id="key" value="Marmot-Plover-58"></template></p>',
  });
  const agent = await live(url);
  await agent.goto('/');
  const [frame, { redactor }] = [agent.session.page.mainFrame(), agent.session.options];
  expect(await masksIn(frame, await textIn(frame), redactor)).toEqual([]);
  redactor.add('Marmot-Plover-58');
  const masks = await masksIn(frame, await textIn(frame), redactor);
  expect(await Promise.all(masks.map((mask) => mask.getAttribute('id')))).toEqual(['key']);
});
