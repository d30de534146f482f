// Rules are written in the Common Expression Language, which has no side effects. Its doubles cannot hold money, so
// every number in a rule is an exact fraction.
import type { Environment } from '@marcbachmann/cel-js';
import type Fraction from 'fraction.js';
import { Malformed } from '../checks/kind.js';
import { hasWords, onlyNegatedAs } from '../text/words.js';
import { DAY_MS } from './amounts.js';

/** What an exported spec must have installed to check a rule. */
export const RULE_PACKAGES = ['@marcbachmann/cel-js', 'fraction.js'];

/** A number as a rule sees it: with no fields to reach into. */
export class Exact {
  readonly #value: Fraction;

  constructor(value: Fraction) {
    this.#value = value;
  }

  get value(): Fraction {
    return this.#value;
  }
}

export interface Language {
  environment: Environment;
  exact: (number: string | bigint) => Exact;
  /** How often `all` was asked of an empty list, which is true whatever it asks. */
  emptyLists: number;
}

type Operand = Exact | bigint;
type Cell = Exact | null;

const ARITHMETIC = { '+': 'add', '-': 'sub', '*': 'mul', '/': 'div', '%': 'mod' } as const;
const ORDER = { '<': 'lt', '<=': 'lte', '>': 'gt', '>=': 'gte' } as const;

function sortOf(value: unknown): string {
  if (value instanceof Exact || typeof value === 'bigint' || typeof value === 'number') return 'a number';
  if (typeof value === 'object') return Array.isArray(value) ? 'a list' : 'a row';
  return typeof value === 'string' ? 'text' : 'true or false';
}

function mismatch(...sorts: [string, string]): string {
  const isUnread = sorts.includes('text') && sorts.includes('a number');
  return `The rule compares ${sorts.join(' with ')}.${isUnread ? ' Read it with as:"number" or as:"date".' : ''}`;
}

const partsOf = (value: object): Map<unknown, unknown> =>
  value instanceof Map ? value : new Map(Object.entries(value));

async function load(): Promise<Language> {
  const [cel, { default: Fraction }] = await Promise.all([import('@marcbachmann/cel-js'), import('fraction.js')]);
  const environment = new cel.Environment({ unlistedVariablesAreDyn: true, homogeneousAggregateLiterals: false });
  const exact = (number: string | bigint): Exact => new Exact(new Fraction(number));
  const language = { environment, exact, emptyLists: 0 };
  const of = (operand: Operand): Fraction => (operand instanceof Exact ? operand.value : new Fraction(operand));
  const numbers = (list: unknown[]): Fraction[] =>
    list.flatMap((item) => {
      if (typeof item === 'string') throw new Malformed('The list holds text. Read it with as:"number".');
      return item === null ? [] : of(item as Operand);
    });
  const sum = (list: unknown[]): Fraction => numbers(list).reduce((a, b) => a.add(b), new Fraction(0));
  const sorted = (list: unknown[]): Cell[] =>
    numbers(list)
      .sort((a, b) => a.compare(b))
      .map((one) => new Exact(one));
  // The language itself would call two things of different sorts unequal, and so `!=` true whatever the page shows.
  const equal = (a: unknown, b: unknown): boolean => {
    if (a === null || b === null) return a === b;
    const [sort, other] = [sortOf(a), sortOf(b)];
    if (sort !== other) throw new Malformed(mismatch(sort, other));
    if (sort === 'a number') return of(a as Operand).equals(of(b as Operand));
    if (typeof a !== 'object') return a === b;
    const [these, those] = [partsOf(a), partsOf(b as object)];
    return these.size === those.size && [...these].every(([key, one]) => those.has(key) && equal(one, those.get(key)));
  };
  const compare = (a: unknown, sign: string, b: unknown): boolean => {
    if (sign !== 'in') return equal(a, b) === (sign === '==');
    if (b === null || typeof b !== 'object' || b instanceof Exact)
      throw new Malformed('"in" takes a list. For words in a text, write a.contains(b).');
    return (Array.isArray(b) ? b : [...partsOf(b).keys()]).some((one) => equal(a, one));
  };

  environment.registerType('number', { ctor: Exact, fields: {} });
  for (const pair of ['number _ number', 'number _ int', 'int _ number']) {
    for (const [sign, method] of Object.entries(ARITHMETIC)) {
      const work = (a: Operand, b: Operand): Exact => new Exact(of(a)[method](of(b)));
      environment.registerOperator(`${pair.replace('_', sign)}: number`, work);
    }
    for (const [sign, method] of Object.entries(ORDER))
      environment.registerOperator(pair.replace('_', sign), (a: Operand, b: Operand) => of(a)[method](of(b)));
  }
  // An empty cell is neither more nor less than anything.
  for (const sign of Object.keys(ORDER))
    environment
      .registerOperator(`number ${sign} null`, () => false)
      .registerOperator(`null ${sign} number`, () => false);
  environment
    .registerFunction('qaCompare(dyn, string, dyn): bool', compare)
    .registerOperator('-number', ({ value }: Exact) => new Exact(value.neg()))
    .registerFunction('number(string): number', (digits: string) => {
      if (!/^-?\d*\.?\d+$/.test(digits)) throw new Malformed('number() takes plain digits. Read with as:"number".');
      return exact(digits);
    })
    .registerFunction('date(string): number', (iso: string) => {
      const time = /^\d{4}-\d\d-\d\d$/.test(iso) ? Date.parse(iso) : NaN;
      if (Number.isNaN(time)) throw new Malformed('date() takes a date such as "2026-03-31".');
      return exact(`${time}/${DAY_MS}`);
    })
    .registerFunction('sum(list): number', (list: unknown[]) => new Exact(sum(list)))
    .registerFunction('avg(list): number', (list: unknown[]) => new Exact(sum(list).div(numbers(list).length)))
    .registerFunction('min(list): dyn', (list: unknown[]) => sorted(list)[0] ?? null)
    .registerFunction('max(list): dyn', (list: unknown[]) => sorted(list).at(-1) ?? null)
    .registerFunction('abs(number): number', ({ value }: Exact) => new Exact(value.abs()))
    .registerFunction('floor(number): number', ({ value }: Exact) => new Exact(value.floor()))
    .registerFunction('ceil(number): number', ({ value }: Exact) => new Exact(value.ceil()))
    .registerFunction('round(number): number', ({ value }: Exact) => new Exact(value.round()))
    .registerFunction('round(number, number): number', ({ value }: Exact, places: Exact) => {
      // Half a cent goes away from zero, as on an invoice.
      const rounded = value.abs().round(Math.min(places.value.valueOf(), 20));
      return new Exact(value.lt(0) ? rounded.neg() : rounded);
    })
    .registerFunction(
      'string.hasWords(string): bool',
      (text: string, words: string) => hasWords(text, words) && onlyNegatedAs([text], words) === undefined,
    )
    .registerFunction('list.noteIfEmpty(): list', (list: unknown[]) => {
      if (list.length === 0) language.emptyLists++;
      return list;
    });
  return language;
}

let loaded: Promise<Language> | undefined;

export function ruleLanguage(): Promise<Language> {
  return (loaded ??= load());
}
