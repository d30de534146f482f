import { expect, onTestFinished, test, vi } from 'vitest';
import { awakeTimeout, timeAsleep } from '../src/awake-clock.js';

test('a deadline stands still during a sleep, and then passes', () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const deadline = awakeTimeout(10_000);
  vi.advanceTimersByTime(4000);
  vi.setSystemTime(Date.now() + 40_000);
  vi.advanceTimersByTime(5500);
  expect([deadline.aborted, timeAsleep()]).toEqual([false, 40_000]);
  vi.advanceTimersByTime(1000);
  expect(deadline.aborted).toBe(true);
});
