import { expect, test } from 'vitest';
import type { Check } from '../../src/proof/checks/check.js';
import type { Entry } from '../../src/proof/recording/entry.js';
import { serve as serveWithSockets } from '../support/browser.js';
import { bench, serve } from './bench.js';

const { again } = bench();
const setting = { checkMs: 200, actionMs: 3000 };

const ORDERS = `<h1>Orders</h1><ul><li>Bolt<li>Nut</ul><button onclick="this.after('Archived')">Archive</button>`;
const modal = (inner: string) => `<dialog id="news">${inner}</dialog><script>news.showModal()</script>`;
const open = (url: string): Entry => ({ step: { action: 'goto', url } });
const archive: Entry = { step: { action: 'click', target: [{ role: 'button', name: 'Archive' }] } };
const text = (criterion: number, expected: string, more?: Partial<Check>): Entry => ({
  check: { criterion, kind: 'text', expected, ...more },
});

test('a new cover is closed for a check or a step, and nothing passes for its being gone', async () => {
  const site = await serve({ '/': ORDERS + modal('<p>Try our new plan</p><button>Upgrade</button>') });
  const gone = (criterion: number, role: string): Entry => ({
    check: { criterion, kind: 'visible', target: [{ role }], not: true },
  });
  const entries = [
    ...[open('/'), text(1, 'new plan', { not: true }), text(2, 'Bolt')],
    ...[text(3, 'new plan', { not: true }), gone(4, 'dialog'), gone(5, 'alert'), text(6, 'Washer')],
    ...[open('/'), archive, text(7, 'Archived')],
  ];
  const { outcomes, criteria, closedCovers } = await again(site.url, entries, setting);
  expect(outcomes).toEqual(['fail', 'pass', 'broken', 'broken', 'pass', 'fail', 'pass']);
  expect(criteria.get(4)!.detail).toContain('the replay closed it: "Try our new plan Upgrade". The check may be about');
  expect(closedCovers).toEqual(['"Try our new plan Upgrade"', '"Try our new plan Upgrade"']);
});

test('closing a cover writes nothing, even for a ticket that may write', async () => {
  const site = await serveWithSockets({
    '/': `<script>const socket = new WebSocket('ws://' + location.host)</script>${ORDERS}<div style="position: fixed; inset: 0; background: white">A tour <button onclick="fetch('/plan', { method: 'POST' })">OK</button>
      <button onclick="setTimeout(() => fetch('/seen', { method: 'POST' }), 100); socket.send('save seen'); parentNode.remove()">Skip the tour</button></div>`,
  });
  const entries = [open('/'), archive, text(1, 'Archived'), text(2, 'Washer')];
  const { outcomes, criteria } = await again(site.url, entries, { ...setting, checkMs: 1000 });
  const written = [...site.requests.filter(({ line }) => line.startsWith('POST')), ...site.frames];
  expect([outcomes, written]).toEqual([['pass', 'broken'], []]);
  expect(criteria.get(2)!.detail).toContain('Closing it sends a write, which was held back.');
});

test("an error, and a dialog that the case's own step opened, stay", async () => {
  const site = await serve({
    '/error': ORDERS + modal('<p>Something went wrong</p><button onclick="news.close()">Close</button>'),
    '/asks': `${ORDERS}<dialog id="ask">Really?<button onclick="ask.close()">Close</button></dialog>
      <script>onclick = () => ask.showModal()</script>`,
  });
  const entries = [open('/error'), text(1, 'Bolt'), open('/asks'), archive, text(2, 'Archived')];
  const { outcomes, criteria, closedCovers } = await again(site.url, entries, setting);
  expect([outcomes, closedCovers]).toEqual([['broken', 'fail'], []]);
  expect(criteria.get(1)!.detail).toContain('Something new covers the page: "Something went wrong Close"');
});
