import type { ASTNode } from '@marcbachmann/cel-js';
import { Malformed } from '../checks/kind.js';
import { PLACEHOLDER } from '../text/variables.js';
import type { Language } from './language.js';

export const SYNTAX = 'A rule is a CEL expression, such as total == sum(prices) or prices.all(p, p > 0).';
const MACROS = new Set(['all', 'exists', 'exists_one', 'filter', 'map']);
const STAND_IN = /qaVariable(\d+)_/g;

export type Edit = [start: number, end: number, text: string];

export interface Expression {
  /** The rule with a stand-in name for each `{{variable}}`, and its parts. */
  source: string;
  nodes: ASTNode[];
  /** What the names that it does not bind itself stand for. */
  names: Map<string, string>;
  /** Its literal texts and numbers. */
  texts: string[];
  numbers: string[];
  run(values: Record<string, unknown>): unknown;
}

function childrenOf(node: ASTNode): ASTNode[] {
  if (node.op === 'value' || node.op === 'id') return [];
  return [node.args].flat(3).filter((one): one is ASTNode => typeof one === 'object');
}

const within = (node: ASTNode): ASTNode[] => [node, ...childrenOf(node).flatMap(within)];

function freeNames(node: ASTNode): string[] {
  if (node.op === 'id') return [node.args];
  if (node.op !== 'rcall' || !MACROS.has(node.args[0])) return childrenOf(node).flatMap(freeNames);
  const [, list, [bound, ...body]] = node.args;
  return [...freeNames(list), ...body.flatMap(freeNames).filter((name) => name !== bound?.args)];
}

/** Where a node stands. The parser leaves out brackets at its ends, though their other halves are within it. */
function spanOf(node: ASTNode, source: string): [start: number, end: number] {
  const texts = within(node).filter(({ op, args }) => op === 'value' && typeof args === 'string');
  let [{ start, end }, open] = [node, 0];
  for (let at = node.start; at < node.end; at++) {
    if (!'()'.includes(source[at]!) || texts.some((text) => at >= text.start && at < text.end)) continue;
    if (source[at] === '(') open++;
    else if (open > 0) open--;
    else start = source.lastIndexOf('(', start - 1);
  }
  for (; open > 0; open--) end = source.indexOf(')', end) + 1;
  return [start, end];
}

export function edited(source: string, edits: Edit[]): string {
  const lastFirst = edits.toSorted((a, b) => b[0] - a[0] || b[1] - a[1]);
  return lastFirst.reduce((text, [start, end, put]) => text.slice(0, start) + put + text.slice(end), source);
}

/** A rule with its variables' names in place of their stand-ins. */
export function withNames(text: string, rule: string): string {
  const variables = [...rule.matchAll(PLACEHOLDER)];
  return text.replace(STAND_IN, (_all, at: string) => variables[Number(at)]?.[0] ?? '');
}

/** A variable's value never becomes part of the code: it is text from a page or a script. */
export function parseRule({ environment }: Language, rule: string, fill: (text: string) => string): Expression {
  let count = 0;
  const source = rule.replace(PLACEHOLDER, () => `qaVariable${count++}_`);
  const parse = (code: string): ReturnType<typeof environment.parse> => {
    try {
      return environment.parse(code);
    } catch (error) {
      throw new Malformed(`The rule cannot be read: ${(error as Error).message.split('\n')[0]}. ${SYNTAX}`);
    }
  };
  const { ast } = parse(source);
  const nodes = within(ast);
  // A place in a list or a text stays an integer.
  const places = new Set(
    nodes.flatMap((node) => {
      if (node.op === '[]') return within(node.args[1]);
      return node.op === 'rcall' && !MACROS.has(node.args[0]) ? node.args[2].flatMap(within) : [];
    }),
  );
  const [texts, numbers, edits]: [string[], string[], Edit[]] = [[], [], []];
  const insert = (sign: string, from: number, text: string): unknown =>
    edits.push([source.indexOf(sign, from), source.indexOf(sign, from), text]);
  for (const node of nodes) {
    if (node.op === 'value' && typeof node.args === 'string') {
      edits.push([node.start, node.end, `qaTexts[${texts.push(fill(withNames(node.args, rule))) - 1}]`]);
    }
    if (node.op === '==' || node.op === '!=' || node.op === 'in') {
      const [[start, end], sign] = [spanOf(node, source), source.indexOf(node.op, node.args[0].end)];
      edits.push([start, start, ' qaCompare('], [sign, sign + 2, `, "${node.op}", `], [end, end, ')']);
    }
    if (places.has(node)) continue;
    if (node.op === 'value' && /^(number|bigint)$/.test(typeof node.args)) {
      const digits = source.slice(node.start, node.end);
      if (!/^\d*\.?\d+$/.test(digits)) throw new Malformed(`Write ${digits} in plain digits.`);
      numbers.push(digits);
      edits.push([node.start, node.end, `number("${digits}")`]);
    }
    // The language would divide two sizes without a remainder.
    if (node.op === '/') insert('/', node.args[0].end, '* number("1") ');
    if (node.op === 'rcall' && node.args[0] === 'all') insert('.', node.args[1].end, '.noteIfEmpty()');
  }
  const program = parse(edited(source, edits));
  const names = new Map(freeNames(ast).map((name) => [name, withNames(name, rule).replace(/^\{\{|\}\}$/g, '')]));
  return { source, nodes, names, texts, numbers, run: (values) => program({ ...values, qaTexts: texts }) };
}
