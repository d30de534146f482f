import { expect, test } from 'vitest';
import { Roster } from '../../src/queue/roster.js';

const present = (...workers: string[]) => workers.map((worker) => ({ version: 1, worker }));
const rosterOf = () => new Roster({ place: 'the app', patienceMs: 30, tell: () => {} });

test('the wait for a worker starts when the last one goes, and one of another version does not end it', () => {
  const roster = rosterOf();
  roster.update([], 0);
  roster.update(present('a'), 29);
  roster.update([], 100);
  roster.update([], 129);
  expect(() => roster.update([], 130)).toThrow('There is no worker for the app.');
  expect(() => roster.update([{ version: 2, worker: 'b' }], 131)).toThrow(
    'b: It speaks version 2 of the queue, not 1.',
  );
});

test('a ticket is given up only when every worker has refused it for the whole wait', () => {
  const roster = rosterOf();
  roster.update(present('stale', 'busy'), 0);
  roster.refuse('stale', 'It differs.', 'A');
  expect([roster.hopeless('A', 0), roster.hopeless('A', 100)]).toEqual([undefined, undefined]);
  roster.refuse('busy', 'It differs.', 'A');
  expect([roster.hopeless('A', 100), roster.hopeless('A', 130)]).toEqual([
    undefined,
    'Every worker refused it. It differs.',
  ]);
});
