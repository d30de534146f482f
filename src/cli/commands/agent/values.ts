import { InvalidArgumentError } from 'commander';

const MILLISECONDS = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };

/** Milliseconds. A bare number is refused, as it could be read as seconds, minutes or days. */
export function duration(text: string): number {
  const [, amount, unit] = /^(\d+(?:\.\d+)?) ?(ms|s|m|h|d)$/.exec(text) ?? [];
  if (text === '0') return 0;
  if (!unit) throw new InvalidArgumentError('Give a time with its unit, such as 90s, 30m, 2h or 7d.');
  return Number(amount) * MILLISECONDS[unit as keyof typeof MILLISECONDS];
}

export function countOrAll(text: string): number {
  if (text === 'all') return Infinity;
  if (!/^\d+$/.test(text)) throw new InvalidArgumentError('Give a whole number, or "all".');
  return Number(text);
}

/** Refuses the next option where a value was forgotten. */
export function word(text: string): string {
  if (!text.trim() || text.startsWith('-')) throw new InvalidArgumentError('It cannot be empty or begin with "-".');
  return text;
}

export function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}
