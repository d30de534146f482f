import { closeSync, openSync, writeFileSync } from 'node:fs';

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

export interface EventLog {
  /** Stores a line of Codex's output, and gives it as stored. A line that is not JSON is no event. */
  append(line: string): unknown;
  close(): void;
}

export function openEventLog(file: string, redact: Redact): EventLog {
  const fd = openSync(file, 'a', 0o600);
  return {
    append(line) {
      let parsed: unknown;
      try {
        parsed = JSON.parse(line);
      } catch {
        return undefined;
      }
      const event = clean(parsed, redact);
      writeFileSync(fd, `${JSON.stringify(event)}\n`);
      return event;
    },
    close: () => closeSync(fd),
  };
}
