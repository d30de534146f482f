import { isBug } from '../../errors.js';
import { orUndefined } from '../../or-undefined.js';
import { ANY_PAGE, type Doubt, Malformed, Unsure } from '../checks/kind.js';
import type { Variables } from '../text/variables.js';
import { DAY_MS } from './amounts.js';
import { couldFail } from './could-fail.js';
import { culpritsOf } from './culprits.js';
import { type Expression, parseRule, SYNTAX } from './expression.js';
import { type Language, ruleLanguage } from './language.js';
import type { Item, Reading } from './source.js';
import { withValues } from './wording.js';

/** All that a rule may name. */
export interface Scope {
  /** Read while the check waits. Their lists, side by side, are `rows`. */
  values: Reading[];
  remembered: ReadonlyMap<string, Reading>;
  variables: Variables;
  fill: (text: string) => string;
  redact: (text: string) => string;
}

export interface RuleResult {
  holds: boolean;
  /** The rule with its values. */
  found: string;
  vacuous?: string;
  doubt?: Doubt;
}

const BY_A_PIECE: Doubt = {
  though: 'what a text contains is only a piece of a longer word or number, or follows a "not"',
  remedy: 'If whole words are meant, write a.hasWords(b).',
};

/** The readings that a rule uses. */
function readingsFor({ names }: Expression, { values, remembered, variables }: Scope): Reading[] {
  const used = [...names.values()].flatMap((name) => {
    const reading = values.find((one) => one.name === name) ?? remembered.get(name);
    if (reading) return reading;
    if (Object.hasOwn(variables, name)) return [];
    const lists = values.filter(({ isList }) => isList);
    if (name !== 'rows' || lists.length === 0)
      throw new Malformed(`The rule names "${name}", which has no value. Give it in values, or read it with qa_read.`);
    if (new Set(lists.map(({ items }) => items.length)).size === 1) return lists;
    const lengths = lists.map((list) => `${list.name} has ${list.items.length}`).join(', ');
    throw new Unsure(`The lists do not make rows: ${lengths}.`);
  });
  return [...new Set(used)];
}

function bindings(
  { exact }: Language,
  { names }: Expression,
  scope: Scope,
  readings: Reading[],
): Record<string, unknown> {
  const cell = ({ text, number }: Item): unknown => (number === undefined ? (text ?? null) : exact(number));
  const valueOf = (name: string): unknown => {
    const reading = readings.find((one) => one.name === name);
    if (reading) return reading.isList ? reading.items.map(cell) : cell(reading.items[0]!);
    if (name === 'today') return exact(`${Date.parse(scope.variables.today!)}/${DAY_MS}`);
    const text = scope.variables[name];
    if (text !== undefined) return /^-?\d+(\.\d+)?$/.test(text) ? exact(text) : text;
    const lists = readings.filter((one) => one.isList && scope.values.some((value) => value.name === one.name));
    return lists[0]!.items.map(
      (_item, at) => new Map(lists.map((one) => [one.name, cell(one.items[at] ?? { shown: '' })])),
    );
  };
  return Object.fromEntries([...names].map(([name, meant]) => [name, valueOf(meant)]));
}

/** An item is known by its identity, so lists are not bound anew. */
const listsIn = (bound: Record<string, unknown>): Record<string, unknown> =>
  Object.fromEntries(Object.entries(bound).filter(([, value]) => Array.isArray(value)));

/** As text, "9" is more than "10". */
function orderedText({ nodes, names }: Expression, readings: Reading[]): Reading | undefined {
  const ordered = nodes.flatMap((node) =>
    node.op === '<' || node.op === '<=' || node.op === '>' || node.op === '>='
      ? node.args.map((side) => (side.op === 'id' ? names.get(side.args) : side.op === '.' && side.args[1]))
      : [],
  );
  return readings.find(({ name, items }) => ordered.includes(name) && /\d/.test(items[0]?.text ?? ''));
}

function asMeasures(reading: Reading): Reading {
  if (reading.items.some(({ measure }) => measure === undefined)) return reading;
  return { ...reading, items: reading.items.map(({ shown, measure }) => ({ shown, number: measure })) };
}

/** In a rule that asks which is more, styles and attributes that state numbers are numbers. */
function comparable(expression: Expression, readings: Reading[]): Reading[] {
  const ordered = orderedText(expression, readings);
  if (!ordered) return readings;
  const measured = readings.map(asMeasures);
  const text = orderedText(expression, measured);
  if (text) throw new Malformed(`${text.name} is text. Read it with as:"number" or as:"date".`);
  // A value that became a number would no longer be found in a list of texts.
  if (expression.texts.length > 0 || measured.some(({ items }) => items.some((item) => item.text !== undefined)))
    throw new Malformed(`${ordered.name} is a number only in a rule that has no text. Make two rules of this one.`);
  return measured;
}

/** Whether a rule that holds would not if its texts had to contain whole words. */
function restsOnPiece(language: Language, rule: string, scope: Scope, readings: Reading[]): boolean {
  if (!rule.includes('.contains(')) return false;
  const byWords = parseRule(language, rule.replaceAll('.contains(', '.hasWords('), scope.fill);
  return orUndefined(() => byWords.run(bindings(language, byWords, scope, readings))) === false;
}

/** Throws a `Malformed` if the rule makes no sense, and an `Unsure` if these values cannot decide it. */
export async function evaluateRule(rule: string, scope: Scope): Promise<RuleResult> {
  const language = await ruleLanguage();
  const expression = parseRule(language, rule, scope.fill);
  const readings = comparable(expression, readingsFor(expression, scope));
  if (readings.length === 0) throw new Malformed('The rule uses no value from the page, so it proves nothing.');
  const empty = readings.find(({ isList, items }) => isList && items.every(({ text, number }) => !(text ?? number)));
  if (empty) throw new Unsure(`${empty.name} is an empty list, and a rule over that proves nothing.`);

  const run = (some: Reading[]): unknown => expression.run(bindings(language, expression, scope, some));
  const found = withValues(language, expression, rule, readings, scope.redact);
  const emptyBefore = language.emptyLists;
  let holds: unknown;
  try {
    holds = run(readings);
  } catch (error) {
    const { message, code } = error as Error & { code?: string };
    const why = message.split('\n')[0]!;
    if (error instanceof Malformed || isBug(error)) throw error;
    // Other data could mend a missing place, an empty cell or a division by zero.
    if (/\bnull\b|zero/i.test(why) || code?.includes('index')) throw new Unsure(`${why}, in: ${found}`);
    throw new Malformed(`The rule cannot be evaluated: ${why}. ${SYNTAX}`);
  }
  if (typeof holds !== 'boolean') throw new Malformed(`The rule must be true or false. ${SYNTAX}`);
  if (!holds) {
    const bound = bindings(language, expression, scope, readings);
    const runOther = (other: string): unknown => {
      const parsed = parseRule(language, other, scope.fill);
      return parsed.run({ ...bindings(language, parsed, scope, readings), ...listsIn(bound) });
    };
    const culprits = culpritsOf({ expression, rule, readings, bound, run: runOther, redact: scope.redact });
    return { holds, found: culprits ? `not true of ${culprits}` : `not true: ${found}` };
  }
  if (readings.every(({ isUnseen }) => isUnseen)) return { holds, found, vacuous: 'all that it measures was hidden' };
  if (language.emptyLists > emptyBefore) return { holds, found, vacuous: 'no row is of the kind that it is about' };
  // Two selectors that match nothing agree, and so do two empty elements.
  const isNothing = ({ isCount, items: [item] }: Reading): boolean =>
    isCount ? item!.number === '0' : item!.text === '';
  if (readings.every((one) => !one.isList && isNothing(one)))
    return { holds, found, vacuous: 'the page showed nothing for any of its values' };
  const sought = [...rule.matchAll(/\.(?:contains|hasWords|startsWith|endsWith)\(\s*(\w+)/g)].map(([, name]) => name);
  const blank = readings.find((one) => sought.includes(one.name) && !one.isList && isNothing(one));
  if (blank) return { holds, found, vacuous: `${blank.name} is empty, and any text contains that` };
  const vacuous = couldFail(expression, readings, run) ? undefined : ANY_PAGE;
  return { holds, found, vacuous, doubt: restsOnPiece(language, rule, scope, readings) ? BY_A_PIECE : undefined };
}
