import { clip } from '../text/words.js';
import { type Edit, edited, type Expression, withNames } from './expression.js';
import type { Language } from './language.js';
import type { Item, Reading } from './source.js';

const LISTED = 8;
const rows = ({ items }: Reading): string => `${items.length} ${items.length === 1 ? 'row' : 'rows'}`;

export function describeItem({ shown, number }: Item, redact: (text: string) => string, length: number): string {
  const text = clip(redact(shown), length);
  return number === undefined ? `"${text}"` : text;
}

/** What was read, such as: 10:30, or: 3 rows: 2:00, 4:00, 4:30. */
export function describeReading(reading: Reading, redact: (text: string) => string): string {
  const say = (item: Item): string => describeItem(item, redact, reading.isList ? 40 : 120);
  const { items, isList } = reading;
  if (!isList) return say(items[0]!);
  const listed = [...items.slice(0, LISTED).map(say), ...(items.length > LISTED ? ['…'] : [])];
  return items.length > 0 ? `${rows(reading)}: ${listed.join(', ')}` : 'no rows';
}

function sumOf({ exact }: Language, { items }: Reading): string {
  const sum = items.reduce((total, { number = '0' }) => total.add(exact(number).value), exact('0').value);
  const minutes = sum.mul(60).valueOf();
  const isClock = minutes >= 0 && Number.isInteger(minutes) && items.some(({ shown }) => /^\d+:\d\d$/.test(shown));
  return isClock ? `${Math.floor(minutes / 60)}:${String(minutes % 60).padStart(2, '0')}` : sum.round(6).toString();
}

/** A rule with its values, such as: total 10:30 = sum of 3 rows (10:30); hours has 3 rows: 2:00, 4:00, 4:30. */
export function withValues(
  language: Language,
  { source, nodes, names }: Expression,
  rule: string,
  readings: Reading[],
  redact: (text: string) => string,
): string {
  const named = (name: unknown): Reading | undefined => readings.find((one) => one.name === names.get(String(name)));
  const edits = nodes.flatMap((node): Edit[] => {
    if (node.op === '==') {
      const at = source.indexOf('==', node.args[0].end);
      return [[at, at + 2, '=']];
    }
    if (node.op === 'call' && node.args[0] === 'sum' && node.args[1][0]?.op === 'id') {
      const list = named(node.args[1][0].args);
      return list?.isList ? [[node.start, node.end, `sum of ${rows(list)} (${sumOf(language, list)})`]] : [];
    }
    const one = node.op === 'id' ? named(node.args) : undefined;
    return one && !one.isList ? [[node.start, node.end, `${one.name} ${describeReading(one, redact)}`]] : [];
  });
  const lists = readings
    .filter(({ isList }) => isList)
    .map((list) => `${list.name} has ${describeReading(list, redact)}`);
  return [withNames(edited(source, edits), rule), ...lists].join('; ');
}
