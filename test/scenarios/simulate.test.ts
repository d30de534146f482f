import { describe, expect, it } from 'vitest';
import { keepCriteria } from '../../src/proof/recording/cases.js';
import { prune } from '../../src/proof/recording/prune.js';
import { bench } from '../proof/bench.js';
import { useGateway } from '../gateway/setup.js';

const { sit } = useGateway();
const { again } = bench();

const ORDERS = {
  '/': `<h1>Orders</h1><p id="out"></p><button onclick="ask()">Load</button><button onclick="ask('POST')">Save</button>
    <script>
      async function ask(method) {
        out.textContent = 'Please hold';
        const answer = await fetch('/api/orders?page=1', { method }).catch(() => undefined);
        out.textContent = !answer ? 'No connection' : answer.ok ? 'Three orders' : 'Trouble ' + answer.status;
      }
    </script>`,
};

describe('qa_simulate', () => {
  it('fails a request without that counting as an outage, and ends with its case, also in a pruned replay', async () => {
    const { site, gateway, call, check } = await sit(ORDERS, { criteria: ['Errors show.', 'Orders show.'] });
    await call('qa_case', { criterion: 1, title: 'The server is down' });
    await call('qa_simulate', { request: 'GET /api/orders*', status: 503 });
    expect(await call('browser_click', { target: 'text=Load' })).toContain('Simulated: GET');
    expect(await check('text', { expected: 'Trouble 503' })).toMatch(/^Check 1 held/);
    expect(await check('console', {})).toMatch(/^Check 2 held/);
    expect(site.lines().filter((line) => line.includes('/api'))).toEqual([]);

    expect(await call('qa_case', { criterion: 2, title: 'All is well' })).toContain('The simulation has ended.');
    await call('browser_navigate', { url: '/' });
    await call('browser_click', { target: 'text=Load' });
    expect(await check('text', { criterion: 2, expected: 'Three orders' })).toMatch(/^Check 3 held/);

    const { entries } = gateway.evidence;
    const whole = await again(site.url, prune(entries));
    expect(whole.outcomes).toEqual(['pass', 'pass']);
    expect(whole.steps).toContain('Simulate: GET /api/orders* fails with 503');
    expect((await again(site.url, prune(keepCriteria(entries, [2])))).outcomes).toEqual(['pass']);
  });

  it('cannot forge a pass, and lets no write past the guard', async () => {
    const { site, call, check } = await sit(ORDERS);
    expect(await call('qa_simulate', { request: '/api/orders', status: 200 })).toContain('can only fail a request');
    for (const status of [401, 403])
      expect(await call('qa_simulate', { request: '/api/orders', status })).toContain('only the server may give it');
    await call('qa_simulate', { request: '/api/orders', status: 500 });
    await call('browser_click', { target: 'text=Load' });
    expect(await check('request', { name: 'GET /api/orders', expected: 500 })).toContain('was simulated');
    expect(await check('request', { name: 'GET /api/orders', not: true })).toContain('FAILED');
    expect(await check('text', { expected: 'Three orders', not: true })).toContain('This check shows nothing');
    expect(await call('browser_click', { target: 'text=Save' })).not.toContain('Refused');
    expect(await check('text', { expected: 'Saved' })).not.toContain('counts neither way');

    await call('qa_simulate', { request: '/api/orders', delay: 0.1 });
    await call('browser_click', { target: 'text=Save' });
    expect(await check('text', { expected: 'No connection' })).toContain('Refused by the guard');
    expect(site.writes()).toEqual([]);
  });

  it('proves nothing about rights, even once it has ended, and ends at a check of another criterion', async () => {
    const criteria = ['When the server fails, the page says "Trouble".', 'A clerk who asks for orders gets "Trouble".'];
    const { call, check } = await sit(ORDERS, { criteria });
    await call('qa_simulate', { request: '/api/orders', status: 500 });
    await call('browser_click', { target: 'text=Load' });
    expect(await check('text', { expected: 'Trouble' })).not.toContain('A simulation shaped');
    expect(await check('text', { criterion: 2, expected: 'Trouble' })).toContain('criterion 1 and has ended');
    expect(await check('text', { criterion: 2, expected: 'Trouble' })).toMatch(/^Check 2 held.*A simulation shaped/s);
    const verdicts = [1, 2].map((criterion) => ({ criterion, verdict: 'pass' }));
    expect(await call('qa_finish', { summary: '', criteria: verdicts })).toMatch(
      /^Refused:\n- Criterion 2 is ungrounded: A simulation shaped[^\n]*$/,
    );
    expect(await call('browser_click', { target: 'text=Load' })).not.toContain('Simulated');
  });

  it('goes offline and holds a request back for as long as the agent thinks', async () => {
    const { call, check } = await sit(ORDERS);
    await call('qa_simulate', { offline: true });
    await call('browser_click', { target: 'text=Load' });
    expect(await check('text', { expected: 'No connection' })).toMatch(/^Check 1 held/);
    expect(await check('text', { expected: 'Try again' })).toMatch(/^Check 2 FAILED(?!.*neither)/s);

    await call('qa_simulate', { offline: false, request: 'GET /api/*', delay: 30 });
    await call('browser_click', { target: 'text=Load' });
    expect(await check('text', { expected: 'Please hold' })).toMatch(/^Check 3 held/);
    expect(await check('text', { expected: 'Three orders' })).toMatch(/FAILED.*still held back/);
    await call('qa_simulate', {});
    expect(await check('text', { expected: 'Three orders' })).toMatch(/^Check 5 held/);
  });

  it('moves the clock, fires the timers that came due, and puts it back', async () => {
    const { call, check, gateway } = await sit({
      '/': `<p id="year"></p><p id="offer">Valid</p><p id="late">Waiting</p><p id="never">Calm</p>
        <script>
          year.textContent = 'Year ' + new Date().getFullYear();
          const ends = Date.now() + 7 * 864e5;
          setInterval(() => Date.now() > ends && (offer.textContent = 'Expired'), 36e5);
          setTimeout(() => (late.textContent = 'Gone'), 5 * 864e5);
          clearTimeout(setTimeout(() => (never.textContent = 'Fired'), 36e5));
        </script>`,
    });
    const shown = () => gateway.page.locator('p').allTextContents();
    await call('qa_simulate', { now: '+4d 23h' });
    expect((await shown()).slice(1)).toEqual(['Valid', 'Waiting', 'Calm']);
    await call('qa_simulate', { now: '+3 days' });
    expect(await check('text', { expected: 'Expired' })).toContain('held');
    expect((await shown()).slice(1)).toEqual(['Expired', 'Gone', 'Calm']);
    expect(await call('qa_simulate', { now: 'soon' })).toContain('now is a span such as');

    await call('qa_simulate', { now: '2099-06-01' });
    expect(await call('browser_navigate', { url: '/' })).toContain('Year 2099');
    expect(gateway.evidence.steps.map(({ text }) => text).join()).toContain("the browser's only, not the server's");
    await call('qa_simulate', {});
    expect(await call('browser_navigate', { url: '/' })).toContain(`Year ${new Date().getUTCFullYear()}`);
  });
});

it('opens a second tab at a path, with the same storage', async () => {
  const { call, gateway } = await sit({
    '/': `<script>localStorage.cart = 'two pears'</script><h1>Shop</h1>`,
    '/cart': `<body><script>document.body.append('Cart of ' + localStorage.cart)</script>`,
  });
  expect(await call('browser_tabs', { action: 'new', url: 'http://127.0.0.1:1/' })).toContain('Refused');
  expect(gateway.page.context().pages()).toHaveLength(1);
  expect(await call('browser_tabs', { action: 'new', url: '/cart' })).toMatch(/1 \(current\).*Cart of two pears/s);
});

it('offers sample files to a ticket that names none', async () => {
  const { site, call, check, gateway } = await sit({
    '/': `<input type="file" multiple aria-label="Files" onchange="show(this.files)"><p id="out"></p>
      <script>
        const about = async (file) =>
          [file.name, file.type.startsWith('image') ? (await createImageBitmap(file)).width : file.type, file.size > 25e6];
        const show = async (files) => (out.textContent = (await Promise.all([...files].map(about))).join(' '));
      </script>`,
  });
  await call('browser_click', { target: 'input' });
  expect(await call('browser_file_upload', { paths: ['private.txt'] })).toMatch(/Refused.*sample\.png/);
  await call('browser_file_upload', { paths: ['sample.png', 'sample.pdf', 'sample.csv', 'oversized.png'] });
  const expected =
    'sample.png,200,false sample.pdf,application/pdf,false sample.csv,text/csv,false oversized.png,200,true';
  await call('browser_wait_for', { text: 'oversized.png,' });
  expect(await check('text', { expected })).toContain('held');
  expect((await again(site.url, prune(gateway.evidence.entries))).outcomes).toEqual(['pass']);
});
