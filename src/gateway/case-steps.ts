// The steps of a case as tool calls. A model writes each as a list, such as ["type", "#name", "Ann"], or as an object.
import * as z from 'zod';
import { messageOf } from '../errors.js';
import { KINDS } from '../proof/checks/catalog.js';
import type { Kind } from '../proof/checks/kind.js';
import { sourceRequestSchema } from '../proof/rules/source.js';
import type { ToolContext } from './tool-context.js';

export const caseStepSchema = z.union([z.array(z.unknown()), z.looseObject({ tool: z.string() })]);

export type CaseStep = z.infer<typeof caseStepSchema>;
type Input = Record<string, unknown>;
type Tools = Pick<ToolContext['tools'], 'inputOf'>;

export interface Call {
  name: string;
  input: Input;
}

const SHORT_NAMES = new Map([
  ['back', 'navigate_back'],
  ['press', 'press_key'],
  ['screenshot', 'take_screenshot'],
  ['select', 'select_option'],
  ['upload', 'file_upload'],
  ['wait', 'wait_for'],
]);

const isObject = (value: unknown): value is Input =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

function toolNamed(given: string, tools: Tools): string {
  const word = SHORT_NAMES.get(given) ?? given;
  const name = [word, `browser_${word}`, `qa_${word}`].find((one) => tools.inputOf(one));
  if (!name || name === 'qa_case' || name === 'qa_finish') throw new Error(`"${given}" cannot be a step.`);
  return name;
}

/** The arguments that go by their place, and those in the object at the end. */
function split(items: unknown[]): [placed: unknown[], named: Input] {
  const last = items.at(-1);
  return isObject(last) ? [items.slice(0, -1), last] : [items, {}];
}

/** Each value goes to the next argument, past optional ones of another type. One value does for a list of one. */
function argumentsFor(schema: z.ZodType, items: unknown[]): Input {
  const [placed, named] = split(items);
  const free = Object.entries<z.ZodType>((schema as z.ZodObject).shape).filter(([key]) => !(key in named));
  const input = { ...named };
  for (const value of placed) {
    const fitting = (field: z.ZodType): unknown => [value, [value]].find((one) => field.safeParse(one).success);
    const at = free.findIndex(([, field]) => fitting(field) !== undefined || !field.safeParse(undefined).success);
    if (at < 0) throw new Error(`No argument is left for ${JSON.stringify(value)}.`);
    const [key, field] = free.splice(0, at + 1).at(-1)!;
    input[key] = fitting(field) ?? (typeof value === 'number' ? String(value) : value);
  }
  return input;
}

/** The fields of a check that go by their place. */
function placesOf({ target, needs, takes = [] }: Kind): string[] {
  const hasName = needs.includes('name') || (target === 'none' && takes.includes('name'));
  const places = [target !== 'none' && 'target', hasName && 'name', needs.includes('other') && 'other', 'expected'];
  return places.filter((place) => place !== false);
}

function checkFor(name: string, kind: Kind, items: unknown[]): Input {
  const [placed, last] = split(items);
  const named = kind.takes?.includes('values') && !('values' in last) ? { values: last } : last;
  const places = placesOf(kind).filter((place) => !(place in named));
  if (placed.length > places.length) throw new Error(`A ${name} check takes ${placesOf(kind).join(', ')}.`);
  const lacksTarget = kind.target === 'optional' && kind.needs.includes('expected') && placed.length < places.length;
  const taken = lacksTarget ? places.filter((place) => place !== 'target') : places;
  const check: Input = { ...named, ...Object.fromEntries(placed.map((value, at) => [taken[at]!, value])), kind: name };
  if (!isObject(check.values)) return check;
  const sourceOf = (source: unknown): unknown =>
    isObject(source) ? source : argumentsFor(sourceRequestSchema, [source].flat());
  const values = Object.entries(check.values).map(([key, source]) => [key, sourceOf(source)] as const);
  return { ...check, values: Object.fromEntries(values) };
}

function callOf(step: CaseStep, tools: Tools): Call {
  if (!Array.isArray(step)) {
    const { tool, ...input } = step;
    return { name: toolNamed(tool, tools), input };
  }
  const [first, ...items] = step;
  const word = String(first).replace(/^not /, '');
  if (Object.hasOwn(KINDS, word)) {
    const check = checkFor(word, KINDS[word]!, items);
    return { name: 'qa_check', input: word === first ? check : { ...check, not: true } };
  }
  const name = toolNamed(String(first), tools);
  if (name === 'qa_check' && typeof items[0] === 'string') return callOf(items, tools);
  return { name, input: argumentsFor(tools.inputOf(name)!, items) };
}

/** Throws if any step makes no sense, so that no case is left half taken for that. */
export function readSteps(steps: CaseStep[], tools: Tools): Call[] {
  return steps.map((step, at) => {
    try {
      return callOf(step, tools);
    } catch (error) {
      throw new Error(`Step ${at + 1} is wrong, so none was taken. ${messageOf(error)}`, { cause: error });
    }
  });
}
