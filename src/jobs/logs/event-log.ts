import { appendFileSync } from 'node:fs';
import { parseJson } from '../../or-undefined.js';

export type Redact = (text: string) => string;

/** Secrets are looked for in the decoded strings, as JSON's escapes would hide one with a quote in it. */
function clean(value: unknown, redact: Redact): unknown {
  if (typeof value === 'string') return redact(value);
  if (Array.isArray(value)) return value.map((inner) => clean(inner, redact));
  if (typeof value !== 'object' || value === null) return value;
  // A picture cannot be redacted, and would be most of the log.
  if ('type' in value && value.type === 'image' && 'data' in value) return { ...value, data: '' };
  return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, clean(inner, redact)]));
}

/** Stores a line of Codex's output, and gives it as stored. A line that is not JSON is no event. */
export function appendEvent(file: string, line: string, redact: Redact): unknown {
  const event = clean(parseJson(line), redact);
  if (event !== undefined) appendFileSync(file, `${JSON.stringify(event)}\n`);
  return event;
}
