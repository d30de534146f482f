import * as z from 'zod';
import { cached } from '../cached.js';
import type { Tool } from './tool.js';

type Schema = z.core.JSONSchema.JSONSchema;

/** Playwright MCP's words for a target, which only a person who approves the call reads. */
const DESCRIPTIONS = /^(element|startElement|endElement|fields\.\d+\.(name|element))$/;

const schemas = new WeakMap<Tool, Schema>();

function complaints(value: unknown, schema: Schema | undefined, path: string): string[] {
  if (typeof value !== 'object' || value === null || typeof schema !== 'object') return [];
  const choices = schema.anyOf ?? schema.oneOf;
  if (choices) {
    const fitting = choices.filter(({ type }) => type === (Array.isArray(value) ? 'array' : 'object'));
    return fitting.map((one) => complaints(value, one, path)).sort((a, b) => a.length - b.length)[0] ?? [];
  }
  const { properties, additionalProperties, items } = schema;
  return Object.entries(value).flatMap(([key, item]) => {
    const known = properties && Object.hasOwn(properties, key) ? properties[key] : additionalProperties;
    const inner = Array.isArray(value) ? items : known;
    if (inner || !properties) return complaints(item, inner as Schema | undefined, `${path}${key}.`);
    if (item === null || item === undefined || DESCRIPTIONS.test(path + key)) return [];
    return `There is no argument ${path}${key}. There are: ${Object.keys(properties).join(', ') || 'none'}.`;
  });
}

/** An argument that was dropped would leave the agent believing in something that was never done. */
export function refuseUnknownArguments(tool: Tool, args: unknown): void {
  const schema = cached(schemas, tool, () => z.toJSONSchema(tool.input, { io: 'input' }));
  const found = complaints(args, schema, '');
  if (found.length > 0) throw new Error(`Wrong arguments, so nothing was done.\n${found.slice(0, 5).join('\n')}`);
}
