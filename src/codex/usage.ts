import { parseJson } from '../or-undefined.js';
import type { CodexEvent } from './events.js';
import { threadOnFile } from './thread-file.js';

/** Tokens. `cached` is part of `input`. */
export interface Usage {
  input: number;
  cached: number;
  output: number;
}

type CodexUsage = Extract<CodexEvent, { type: 'turn.completed' }>['usage'];

export const NO_USAGE: Usage = { input: 0, cached: 0, output: 0 };

export function toUsage(usage: CodexUsage): Usage {
  return { input: usage.input_tokens, cached: usage.cached_input_tokens, output: usage.output_tokens };
}

export function usageSince(before: Usage, total: Usage): Usage {
  const since = (key: keyof Usage): number => Math.max(0, total[key] - before[key]);
  return { input: since('input'), cached: since('cached'), output: since('output') };
}

/** A turn that does not complete reports no usage, but Codex's own file of the thread has counted it. */
export function usageOnFile(home: string, threadId: string): Usage | undefined {
  const counts = [...threadOnFile(home, threadId).matchAll(/"total_token_usage":(\{[^}]*\})/g)];
  const latest = parseJson(counts.at(-1)?.[1]) as CodexUsage | undefined;
  return latest && toUsage(latest);
}
