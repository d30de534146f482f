import { Malformed } from './kind.js';

export interface Comparison {
  words: string;
  test(value: number): boolean;
  /** It rules out no number from 0 up. */
  always: boolean;
}

const NUMBER = '(\\d+(?:\\.\\d+)?)(?: ?px)?';
const SIGNS: Record<string, string> = { 'at least': '>=', '≥': '>=', 'at most': '<=', '≤': '<=', 'more than': '>' };

/** Reads "3", ">= 1" or "2..5". The tolerance widens equality and ranges, not a limit. */
export function comparisonOf(text: string, tolerance = 0): Comparison {
  const plain = text.trim().replace(/^(at least|at most|more than|≥|≤)/i, (sign) => SIGNS[sign.toLowerCase()]!);
  const range = new RegExp(`^${NUMBER} ?(?:\\.\\.|-|to) ?${NUMBER}$`).exec(plain);
  const [, sign, digits] = new RegExp(`^(>=|<=|>|<|={0,2}) ?${NUMBER}$`).exec(plain) ?? [];
  const between = (words: string, low: number, high: number): Comparison => ({
    words,
    test: (value) => value >= low && value <= high,
    always: low <= 0 && high >= 1e5,
  });
  if (range) return between(`${range[1]} to ${range[2]}`, Number(range[1]) - tolerance, Number(range[2]) + tolerance);
  if (!digits) throw new Malformed('expected must be a number, a comparison such as ">=1", or a range such as "2..5".');
  const limit = Number(digits);
  // Layout works in 64ths of a pixel.
  const hair = 0.02;
  if (sign === '>=') return between(`at least ${limit}`, limit - hair, Infinity);
  if (sign === '<=') return between(`at most ${limit}`, 0, limit + hair);
  if (sign === '>') return between(`more than ${limit}`, limit + hair, Infinity);
  if (sign === '<') return between(`less than ${limit}`, -1, limit - hair);
  return between(String(limit), limit - tolerance, limit + tolerance);
}
