import { expect, test } from 'vitest';
import type { Entry } from '../../src/proof/recording/entry.js';
import { isStaged, whyPictureStaged } from '../../src/verdict/simulated.js';
import { app, click, follow, goto, opens, shows } from './evidence.js';

const simulate = (what = {}): Entry => ({ step: { action: 'simulate', ...what } });
const as = (role: string): Entry => ({ step: { action: 'role', role } });
const DOWN = simulate({ request: 'GET /api/*', status: 503 });
const SLOW = simulate({ request: 'GET /api/*', delay: 30 });
const staged = (entries: Entry[], criterion = 'A clerk is told "Access denied".') =>
  isStaged({ at: entries.length }, entries, criterion);

test('a failure counts only for a criterion about one', () => {
  const about = [
    'When saving fails, the form keeps its text.',
    'When tracking fails, the page says "The carrier cannot be reached".',
    'If the API returns 500, an error is shown.',
    'On a 429, the page asks to wait.',
    'Offline, an admin sees a banner.',
    'A server error shows "Try again".',
    'Ist der Server nicht erreichbar, erscheint ein Hinweis.',
  ];
  const others = [
    'A clerk gets 403 on the admin page.',
    'After five tries the server answers 429.',
    'A duplicate name shows an error.',
    'Deleting fails for a viewer.',
    'When login fails, the page says so.',
    'If validation fails, nothing is saved.',
    'A request without permission fails.',
    'An order over 500 shows "Request failed".',
    'While loading, a spinner shows.',
  ];
  expect([...about, ...others].filter((criterion) => staged([DOWN], criterion))).toEqual(others);
  expect([staged([SLOW], 'While loading, a spinner shows.'), staged([SLOW], 'A viewer cannot save.')]).toEqual([
    false,
    true,
  ]);
});

test('what a failure did stays until its page is opened afresh', () => {
  expect(staged([DOWN, click('Load'), simulate(), click('Other')])).toBe(true);
  expect(staged([DOWN, goto('/')])).toBe(true);
  expect(staged([DOWN, simulate(), goto('/#/orders')])).toBe(true);
  expect(staged([DOWN, simulate(), as('clerk'), goto('/'), as('admin')])).toBe(true);
  expect(staged([DOWN, simulate(), goto('/')])).toBe(false);
  expect(staged([simulate({ offline: true }), simulate({ offline: false }), goto('/')])).toBe(false);
  expect(staged([SLOW, simulate()])).toBe(false);
  expect(staged([simulate({ now: '+7d' })])).toBe(false);
});

test('the ruling says what was simulated, and a recording cannot pass on a staged check', () => {
  const make = app([goto('/'), DOWN, click('Load'), shows(1, 'Denied')], ['Denied']);
  const honest = follow(1, make, { criteria: ['When the server is down, the page says so.'] });
  expect(honest.criteria).toMatchObject([
    { verdict: 'pass', reason: expect.stringContaining('Simulated: GET /api/* fails with 503.') },
  ]);
  const forged = follow(1, make, { criteria: ['A clerk is refused.'], recording: honest.saved, recordings: 'only' });
  expect(forged.criteria).toMatchObject([{ verdict: 'blocked', reason: expect.stringContaining('A simulation') }]);
});

test('a screenshot is in doubt where its own case was staged', () => {
  const entries = [opens(1), DOWN, click('Load'), simulate(), opens(2), goto('/')];
  const doubts = [1, 2].map((number) => whyPictureStaged(entries, 'A clerk is refused.', number));
  expect(doubts).toEqual([expect.stringContaining('A simulation'), undefined]);
});
