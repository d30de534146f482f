import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { orUndefined } from '../or-undefined.js';

/** The text of Codex's own file of a thread, which is empty if there is none. */
export function threadOnFile(home: string, threadId: string): string {
  // The file is in a folder of the local day on which the thread began, and the id begins with that time.
  const began = new Date(parseInt(threadId.replace('-', '').slice(0, 12), 16));
  const day = [began.getFullYear(), began.getMonth() + 1, began.getDate()].map((n) => String(n).padStart(2, '0'));
  const folder = path.join(home, 'sessions', ...day);
  const isIt = (name: string): boolean => name.endsWith(`${threadId}.jsonl`);
  return orUndefined(() => readFileSync(path.join(folder, readdirSync(folder).find(isIt) ?? ''), 'utf8')) ?? '';
}

/** Codex names a thread before it has saved it or its prompt. Killed in between, it leaves nothing to resume. */
export function hasSavedPrompt(home: string, threadId: string): boolean {
  return /"type":"(item_completed|user_message)"/.test(threadOnFile(home, threadId));
}
