import type { Expression } from './expression.js';
import type { Item, Reading } from './source.js';

const TRIES = 1000;
const FAR = '1000000000';

/**
 * Whether some other page would have made a rule false. It tries values that matter to the rule, in a fixed order.
 * Finding none withholds a pass, as for `total == total`, `count >= 0` or `a > 0 || true`.
 */
export function couldFail(expression: Expression, readings: Reading[], run: (readings: Reading[]) => unknown): boolean {
  const samples = readings.flatMap(({ items }) => items.slice(0, 2));
  const texts = [...expression.texts, ...expression.texts, ...samples.flatMap(({ text }) => text ?? []), '', '~'];
  const numbers = [...expression.numbers, ...samples.flatMap(({ number }) => number ?? []), '0', '1', FAR, `-${FAR}`];
  let seed = 1;
  const pick = <T>(choices: T[]): T => choices[(seed = (seed * 48_271) % 2_147_483_647) % choices.length]!;

  const otherItems = ({ items, isList, isCount }: Reading): Item[] => {
    const other: Item = items.some(({ text }) => text !== undefined)
      ? { shown: '', text: pick(texts) }
      : { shown: '', number: pick(numbers.filter((number) => !isCount || !number.startsWith('-'))) };
    if (!isList) return pick([[other], [other], items]);
    const all = items.map(() => other);
    const blank = other.text === undefined ? { shown: '' } : other;
    return pick([all, all, items, items.with(0, other), items.with(0, blank), [...items, other], []]);
  };

  for (let tried = 0; tried < TRIES; tried++) {
    const byOrigin = new Map(readings.map((reading) => [reading.origin + reading.isList, otherItems(reading)]));
    try {
      if (run(readings.map((one) => ({ ...one, items: byOrigin.get(one.origin + one.isList)! }))) === false)
        return true;
    } catch {
      // These values make no sense to the rule, so they would not have failed it.
    }
  }
  return false;
}
