import { expect, test } from 'vitest';
import { BrowserLog } from '../../src/browser/browser-log.js';
import { PATIENCE, serve, useBrowser } from '../support/browser.js';

const { open, redactor } = useBrowser();

test('native prompts never hang and are logged, and dialogs are left to a listener if there is one', async () => {
  const app = await serve({
    '/': `<button onclick="print(); showOpenFilePicker().catch(() => {})">Ask</button>
      <script>alert('On load'); onbeforeunload = () => 'Stay'; addEventListener('beforeunload', (event) => event.preventDefault())</script>`,
  });
  const { page, logged } = await open(app.url, { emulation: { device: 'pixel 7', timezone: 'Asia/Tokyo' } });
  await page.goto('/');
  await page.getByText('Ask').click();
  const dialogs = [];
  page.on('dialog', (dialog) => void (dialogs.push(dialog.type()), dialog.accept()));
  await page.goto('/next');
  await expect
    .poll(() => logged('asked').map(({ what }) => what), PATIENCE)
    .toEqual(['print', 'a file picker (showOpenFilePicker)', 'beforeunload']);
  expect([await page.evaluate('confirm("Sure?")'), dialogs]).toEqual([true, ['confirm']]);
  expect(await page.evaluate('[screen.width, navigator.language, new Date().getTimezoneOffset()]')).toEqual([
    412,
    'en-US',
    -540,
  ]);
});

test('settle waits for a debounce, its request and the rendering, and gives up on a page that never rests', async () => {
  const app = await serve({
    '/slow': (_, response) => setTimeout(() => response.end('Loaded'), 150),
    '/stream': (_, response) => response.writeHead(200, { 'content-type': 'text/event-stream' }).write(':\n\n'),
    '/': `<script>new EventSource('/stream'); (function tick() { setTimeout(tick, 50) })();
      const search = () => setTimeout(async () => {
        const text = await (await fetch('/slow')).text();
        setTimeout(() => (document.title = text), 60);
      }, 200)</script>`,
  });
  const { guarded, page } = await open(app.url);
  await page.goto('/');
  await page.evaluate('search()');
  expect([await guarded.settle(page), await page.title()]).toEqual([true, 'Loaded']);

  await page.evaluate('setInterval(() => (document.title = Math.random()), 1)');
  expect(await guarded.settle(page)).toBe(false);
  const asked = page.waitForEvent('dialog');
  await page.evaluate('setTimeout(() => alert("Wait"))');
  await asked;
  expect(await guarded.settle(page)).toBe(false);
  await page.close();
  expect(await guarded.settle(page)).toBe(false);
});

test('real errors and downloads are logged', async () => {
  const app = await serve({
    '/cut': (request) => request.socket.destroy(),
    '/file': (_, response) => response.setHeader('content-disposition', 'attachment; filename=orders.csv').end('a,b'),
    '/': `<a href="/file">Export</a><script>fetch('/cut').catch(() => {}); throw new RangeError('Broken')</script>`,
  });
  const { guarded, page } = await open(app.url);
  await page.goto('/');
  await page.getByText('Export').click();
  const expected = [
    { type: 'response', url: `${app.url}/`, status: 200, own: true, resource: 'document' },
    { type: 'consoleError', text: 'RangeError: Broken' },
    { type: 'requestFailed', url: `${app.url}/cut` },
    { type: 'download', name: 'orders.csv' },
  ];
  await expect
    .poll(() => guarded.log, PATIENCE)
    .toEqual(expect.arrayContaining(expected.map((entry) => expect.objectContaining(entry))));
});

test('a flood is bounded, and hides no write, no refusal that matters and nothing after the next action', () => {
  const journal = new BrowserLog(redactor);
  const count = (type) => journal.entries.filter((entry) => entry.type === type).length;
  for (let index = 0; index < 2000; index++) {
    journal.add({ type: 'consoleError', text: `Error ${index}` });
    journal.add({ type: 'write', method: 'POST', url: '/' });
    journal.add({ type: 'refusal', reason: 'write', method: 'POST', url: '/', rule: '', harmless: index % 2 === 0 });
  }
  journal.makeRoom();
  journal.add({ type: 'consoleError', text: 'Later' });
  expect(['consoleError', 'write', 'refusal'].map(count)).toEqual([501, 2000, 1020]);
});
