import type { ASTNode } from '@marcbachmann/cel-js';
import { type Expression, withNames } from './expression.js';
import type { Reading } from './source.js';
import { describeItem } from './wording.js';

const MOST_NAMED = 3;

/** For each `all` that a rule asserts, and each `exists` that it denies: a rule for the items that contradict it. */
function sievesOf({ source, nodes }: Expression, rule: string): string[] {
  const visit = (node: ASTNode, isAsserted: boolean): string[] => {
    if (node.op === '&&' || node.op === '||') return node.args.flatMap((side) => visit(side, isAsserted));
    if (node.op === '!_') return visit(node.args, !isAsserted);
    if (node.op !== 'rcall' || node.args[0] !== (isAsserted ? 'all' : 'exists')) return [];
    const [, list, [item]] = node.args;
    const claim = source.slice(source.indexOf(',', item!.end) + 1, node.end - 1);
    const test = `${source.slice(item!.start, item!.end)}, ${isAsserted ? '!' : ''}(${claim})`;
    return [withNames(`(${source.slice(list.start, list.end)}).filter(${test})`, rule)];
  };
  return visit(nodes[0]!, true);
}

export interface Failure {
  expression: Expression;
  rule: string;
  readings: Reading[];
  /** What the rule's names stood for. */
  bound: Record<string, unknown>;
  /** Evaluates another rule over the same values. */
  run: (rule: string) => unknown;
  redact: (text: string) => string;
}

/** The items that broke a rule about a list, such as: row 2 of 5 (due 03/04/2026, state "Open"). */
export function culpritsOf({ expression, rule, readings, bound, run, redact }: Failure): string | undefined {
  const lists = Object.entries(bound).filter((entry): entry is [string, unknown[]] => Array.isArray(entry[1]));
  const describe = (sieve: string): string[] => {
    const found = run(sieve) as unknown[];
    const from = lists.filter(([name]) => new RegExp(`^\\(+${name}\\b`).test(sieve));
    return from.flatMap(([name, items]) =>
      items.flatMap((item, at) => {
        if (!found.includes(item)) return [];
        const columns = item instanceof Map ? [...item.keys()] : [name];
        const cells = readings
          .filter((one) => columns.includes(one.name))
          .map((one) => `${one.name} ${describeItem(one.items[at]!, redact, 60)}`);
        return `row ${at + 1} of ${items.length} (${cells.join(', ')})`;
      }),
    );
  };
  const rows = sievesOf(expression, rule).flatMap((sieve) => {
    try {
      return describe(sieve);
    } catch {
      // The rule itself may never have reached a part that cannot be evaluated.
      return [];
    }
  });
  const more = rows.length > MOST_NAMED ? ` and ${rows.length - MOST_NAMED} more` : '';
  return rows.length > 0 ? rows.slice(0, MOST_NAMED).join(', ') + more : undefined;
}
