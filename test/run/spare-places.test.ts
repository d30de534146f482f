import { expect, test } from 'vitest';
import { SparePlaces } from '../../src/run/scheduling/spare-places.js';

test('there is nothing to wait for where no place is free and none is lent', () => {
  expect(new SparePlaces(() => 0).ask()).toBeUndefined();
});

test('a place that is handed back goes to the first who still waits', async () => {
  const places = new SparePlaces(() => 1);
  const all = Array.from({ length: 4 }, () => places.ask()!);
  const granted = () => all.map(({ isGranted }) => isGranted);
  expect(granted()).toEqual([true, false, false, false]);
  all[1]!.release();
  await all[1]!.decided;
  expect(granted()).toEqual([true, false, false, false]);
  all[0]!.release();
  await all[2]!.decided;
  expect(granted()).toEqual([false, false, true, false]);
});
