import { closeSync, existsSync, fstatSync, openSync, readSync, appendFileSync } from 'node:fs';
import { parseJson } from '../../or-undefined.js';
import { turnFile } from '../store/store.js';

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

export interface TurnEvents {
  /** As Codex wrote them. */
  events: unknown[];
  /** Where the next read should begin. */
  offset: number;
  /** Whole lines that are not JSON. */
  damaged: number;
  /** Whether the file ends inside a line: torn if the turn is over, and otherwise still being written. */
  unfinished: boolean;
}

/** Reads a turn's events, from a byte offset on. */
export function readTurnEvents(id: string, turn: number, from = 0): TurnEvents {
  const file = turnFile(id, turn, 'jsonl');
  const read: TurnEvents = { events: [], offset: from, damaged: 0, unfinished: false };
  if (!existsSync(file)) return read;
  const fd = openSync(file, 'r');
  const bytes = Buffer.alloc(Math.max(0, fstatSync(fd).size - from));
  readSync(fd, bytes, 0, bytes.length, from);
  closeSync(fd);

  let start = 0;
  for (let end; (end = bytes.indexOf('\n', start)) !== -1; start = end + 1) {
    const event = parseJson(bytes.toString('utf8', start, end));
    if (event === undefined) read.damaged++;
    else read.events.push(event);
  }
  return { ...read, offset: from + start, unfinished: start < bytes.length };
}
