import * as z from 'zod';
import { cached } from '../../cached.js';

/** A schema as plain data, which says what belongs at each path of a file. */
export interface Shape {
  type?: string;
  description?: string;
  properties?: Record<string, Shape>;
  additionalProperties?: Shape | boolean;
  items?: Shape;
  anyOf?: Shape[];
}

const shapes = new WeakMap<z.ZodType, Shape>();

export function shapeOf(schema: z.ZodType): Shape {
  return cached(shapes, schema, () => z.toJSONSchema(schema, { io: 'input', unrepresentable: 'any' }) as Shape);
}

export function isMapping(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function childShape(shape: Shape | undefined, key: PropertyKey): Shape | undefined {
  if (shape?.anyOf) return shape.anyOf.map((option) => childShape(option, key)).find(Boolean);
  if (typeof key === 'number') return shape?.items;
  if (shape?.properties && Object.hasOwn(shape.properties, key)) return shape.properties[String(key)];
  return typeof shape?.additionalProperties === 'object' ? shape.additionalProperties : undefined;
}

/**
 * Gives text the type that the schema wants in its place. YAML's own guess would turn the id `007` into 7 and
 * leave `no` a string. One value stands for a list of one, and a key with no value is absent.
 */
export function conform(value: unknown, shape: Shape | undefined): unknown {
  if (shape?.type === 'array' && !Array.isArray(value)) return [conform(value, shape.items)];
  if (Array.isArray(value)) return value.map((entry, index) => conform(entry, childShape(shape, index)));
  if (isMapping(value)) {
    const given = Object.entries(value).filter(([key, entry]) => entry !== null || !shape?.properties?.[key]);
    return Object.fromEntries(given.map(([key, entry]) => [key, conform(entry ?? {}, childShape(shape, key))]));
  }
  if (typeof value !== 'string') return value;
  const wants = (...types: string[]) => (shape?.anyOf ?? [shape]).some((option) => types.includes(option?.type ?? ''));
  if (wants('boolean') && /^(true|yes|on)$/i.test(value)) return true;
  if (wants('boolean') && /^(false|no|off)$/i.test(value)) return false;
  if (wants('number', 'integer') && /^[-+]?\d+(\.\d+)?$/.test(value)) return Number(value);
  return value;
}
