// Tools that keep all the steps of a case in one row.
import { parseJson } from '../../../or-undefined.js';
import { isMapping } from '../../input/shape.js';
import { columnsOf } from './columns.js';
import { htmlToMarkdown } from './html.js';

/** A step's cells, before its result is split into criteria. */
export interface StepText {
  action: string;
  data: string;
  expected: string;
}

const isBefore = (a: string, b: string) => a.localeCompare(b, 'en', { numeric: true }) < 0;

/** Qase writes each entry as a JSON string. */
function unquoted(entry: string): string {
  if (!/^"[^]*"$/.test(entry)) return entry;
  const text = parseJson(entry.replaceAll('\n', '\\n').replaceAll('\t', '\\t'));
  return typeof text === 'string' ? text.trim() : entry;
}

/** The entries of a cell that is one numbered list. A list inside an entry stays there, as its numbers start again. */
export function numbered(cell: string): Map<string, string> | undefined {
  const entries = new Map<string, string>();
  let [last, inner] = ['', 0];
  for (const line of cell.split('\n')) {
    const [, number, text = ''] = /^\s*(\d{1,3}(?:\.\d{1,3})*)[.)](?:\s+|$|(?=\p{L}|"))(.*)$/u.exec(line) ?? [];
    const isNested = /^ {2,}/.test(line) && !number?.includes('.');
    const continuesInner = inner > 0 && Number(number) === inner + 1 && Number(number) !== Number(last) + 1;
    if (number !== undefined && (!last || (isBefore(last, number) && !isNested && !continuesInner))) {
      entries.set(number, text);
      [last, inner] = [number, /^1[.)] /.test(text) ? 1 : 0];
    } else if (last) {
      entries.set(last, `${entries.get(last)}\n${line}`);
      if (number !== undefined) inner = Number(number);
    } else return undefined;
  }
  return new Map([...entries].map(([number, text]) => [number, text.trim()]));
}

/** Pairs numbered steps with the data and results of the same number. */
export function pairSteps(step: StepText, dialect: 'qase' | 'separated' | 'unknown'): StepText[] | undefined {
  const actions = numbered(step.action);
  const results = step.expected ? numbered(step.expected) : new Map<string, string>();
  if (!actions || !results || [...results.keys()].some((number) => !actions.has(number))) return undefined;
  // "1. … 2. …" after five steps lists what holds at the end.
  const numbers = [...results.keys()];
  const matches = numbers.at(-1) === [...actions.keys()].at(-1) || numbers.some((one, at) => Number(one) !== at + 1);
  if (dialect === 'unknown' && (!matches || actions.size < 2)) return undefined;
  const data = step.data ? numbered(step.data) : undefined;
  const text = (entry = '') => (dialect === 'qase' ? unquoted(entry) : entry);
  return [...actions].map(([number, action], index) => ({
    action: text(action),
    data:
      data && [...data.keys()].every((one) => actions.has(one)) ? text(data.get(number)) : index === 0 ? step.data : '',
    expected: text(results.get(number)),
  }));
}

/** TestRail's "Steps", where each result follows its step under a label. */
export function labelledSteps(cell: string): StepText[] | undefined {
  const label = /^[ \t*]*(?:expected(?: results?)?|erwartetes ergebnis)\**:\**\s*/im;
  if (!label.test(cell)) return undefined;
  const entries = [...(numbered(cell)?.values() ?? cell.split(/^[ \t*]*Step(?: \d+| Description)?\**:\**\s*/im))];
  const parts = entries.map((entry) => entry.split(label).map((part) => part.trim()));
  if (parts.some(({ length }) => length > 2)) return undefined;
  return parts.map(([action = '', expected = '']) => ({ action, data: '', expected }));
}

/** The "Steps" field of an Azure DevOps query: XML whose strings are escaped HTML. */
export function azureSteps(cell: string): StepText[] | undefined {
  if (!/^<steps[\s>]/.test(cell)) return undefined;
  return [...cell.matchAll(/<compref\b[^>]*?\bref="(\d+)"|<step\s[^>]*>([^]*?)<\/step>/g)].map(
    ([, shared, step = '']) => {
      const [action = `Shared steps ${shared}`, expected = ''] = [
        ...step.matchAll(/<parameterizedString\b[^>]*?(?:\/>|>([^<]*)<)/g),
      ].map(([, escaped = '']) => htmlToMarkdown(htmlToMarkdown(escaped)));
      return { action, data: '', expected };
    },
  );
}

/** Xray's "Manual Test Steps" in a Jira export: JSON. */
export function xraySteps(cell: string): StepText[] | undefined {
  const parsed = parseJson(cell);
  const steps = isMapping(parsed) ? parsed.steps : parsed;
  if (!Array.isArray(steps) || !steps.every(isMapping)) return undefined;
  return steps.map((step) => {
    const fields = Object.entries(isMapping(step.fields) ? step.fields : step);
    const columns = columnsOf(fields.map(([name]) => name));
    const field = (column: string) => {
      const value = fields[columns.findIndex((one) => one === column)]?.[1];
      const text = isMapping(value) ? value.raw : value;
      return typeof text === 'string' ? text.replace(/\r\n?/g, '\n').trim() : '';
    };
    const called = typeof step.testCallKey === 'string' ? `Carry out the test ${step.testCallKey}` : '';
    return { action: field('action') || called, data: field('data'), expected: field('expected') };
  });
}
