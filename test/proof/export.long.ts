import path from 'node:path';
import { expect, test } from 'vitest';
import type { Entry } from '../../src/proof/recording/entry.js';
import { qa } from '../support/cli.js';
import { scratch } from '../support/scratch.js';
import { serve } from './bench.js';
import { playwright, record, ticket } from './exporting.js';

const open = (url: string): Entry => ({ step: { action: 'goto', url } });
const click = (name: string, notes = {}): Entry => ({
  step: { action: 'click', target: [{ role: 'button', name }] },
  ...notes,
});
const text = (criterion: number, expected: string, more = {}): Entry => ({
  check: { criterion, kind: 'text', expected, ...more },
});

test('exported specs bear a changing site as a replay does', async () => {
  const written: string[] = [];
  const form = (action: string) => `<form method="post" action="${action}"><button>Create</button></form>`;
  const app = await serve({
    '/': `<h1>Orders</h1><p id="total">$80.00</p>${form('/save')}`,
    '/strict': form('/refuse'),
    '/toured': `<h1>Orders</h1><div style="position: fixed; inset: 0; background: white">A tour
      <button onclick="fetch('/seen', { method: 'POST' }); parentNode.remove()">Skip</button></div>`,
    '*': ({ method, url }, response) => {
      if (method === 'POST') written.push(url!);
      if (url !== '/refuse') return '<h1>Created</h1>';
      response.statusCode = 422;
      return '<p role="alert">Team cannot be blank</p>';
    },
  });
  const [one, writes] = [['It works'], 'changes: [An order]\nrepeatable: true'];
  const wrote = { wrote: true, accepted: 200, effect: 'address' };
  const tickets: Record<string, [string, Entry[]]> = {
    COVERED: [ticket(one, writes), [open('/toured'), text(1, 'Orders')]],
    DISMISSED: [ticket(one), [open('/'), click('Skip', { dismisses: true }), text(1, 'Orders')]],
    MOVED: [ticket(one), [open('/'), text(1, '$102.50', { target: [{ css: '#total' }], observed: ['102.50'] })]],
    QUARANTINED: [
      ticket(['A', 'B', 'C'], 'quarantine: { 1: BUG-6, 2: BUG-7 }'),
      [open('/'), text(1, 'Orders'), text(2, 'Invoices'), text(3, 'Refunds')],
    ],
    REJECTED: [ticket(one, writes), [open('/strict'), click('Create', wrote), text(1, 'Created')]],
    REPEATED: [ticket(one, writes), [open('/'), click('Create', wrote), text(1, 'Created')]],
  };
  const root = scratch({
    '.qa/config.yaml': `baseUrl: ${app.url}\ntimeouts: { check: 2, action: 20 }\n`,
    ...Object.fromEntries(Object.entries(tickets).map(([id, [file]]) => [`.qa/tickets/${id}.md`, file])),
  });
  for (const [id, [, entries]] of Object.entries(tickets)) await record(root, id, entries);
  expect((await qa(['export'], { cwd: root })).stdout).toContain('Wrote 6 specs');

  const says = (words: RegExp) => [expect.stringMatching(words)];
  expect(await playwright(['-c', path.join(root, '.qa/export')], {})).toMatchObject([
    { outcomes: ['pass'], notes: ['closed a new cover: "A tour Skip"'] },
    { outcomes: ['pass'], errors: [] },
    { outcomes: ['blocked'], errors: says(/The data changed.*\$80\.00/) },
    { outcomes: ['pass', 'pass', 'fail'], notes: [...says(/BUG-6\): It passes now/), ...says(/BUG-7\): Expected/)] },
    { outcomes: ['blocked'], errors: says(/was rejected by the app.*422.*Team cannot be blank/) },
    { outcomes: ['pass'], errors: [] },
  ]);
  expect(written).toEqual(['/refuse', '/save']);
});
