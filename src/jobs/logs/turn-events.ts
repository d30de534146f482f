import { closeSync, existsSync, fstatSync, openSync, readSync } from 'node:fs';
import { parseJson } from '../../or-undefined.js';
import { turnFile } from '../store/store.js';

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
