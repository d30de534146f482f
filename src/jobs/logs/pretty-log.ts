import { type CodexItem, toEvent } from '../../codex/events.js';
import { readJob } from '../store/inspect.js';
import { BrowserCalls } from './browser-calls.js';
import { type LogEntry, logReader } from './log-reader.js';
import { REPORT } from '../report.js';

export interface PrettyEntry {
  label: 'prompt' | 'think' | 'say' | 'shell' | 'tool' | 'edit' | 'output' | 'error' | 'end';
  /** Plain text, of one line or a few. It comes from models and pages, so escape it for where it is shown. */
  text: string;
  bad: boolean;
  /** All of it, where `text` is cut short or in other words. */
  full?: string;
}

const WIDTH = 200;
const LONGEST_FULL = 20_000;

function excerpt(text: string, most: number): string {
  const lines = text.split('\n').filter((line) => line.trim());
  const shown = lines.slice(0, most).map((line) => (line.length > WIDTH ? `${line.slice(0, WIDTH)}…` : line));
  return [...shown, ...(lines.length > most ? [`… ${lines.length - most} more lines`] : [])].join('\n');
}

const entry = (label: PrettyEntry['label'], text: string, bad = false): PrettyEntry[] =>
  text ? [{ label, text, bad }] : [];

/** An entry that shows the first lines of a text, and keeps the rest for whoever asks. */
function abridged(label: PrettyEntry['label'], whole: string, most: number, bad = false): PrettyEntry[] {
  return entry(label, excerpt(whole, most), bad).map((one) => (one.text === whole.trim() ? one : withFull(one, whole)));
}

function withFull(one: PrettyEntry, whole: string): PrettyEntry {
  return { ...one, full: whole.length > LONGEST_FULL ? `${whole.slice(0, LONGEST_FULL)}…` : whole };
}

function started(item: CodexItem, calls: BrowserCalls): PrettyEntry[] {
  if (item.type === 'command_execution')
    return abridged('shell', item.command.replace(/^\S*sh -l?c (['"]?)([^]*)\1$/, '$2'), 6);
  if (item.type !== 'mcp_tool_call') return [];
  const call = `${item.tool} ${JSON.stringify(item.arguments)}`;
  const words = calls.describe(item.tool, item.arguments);
  return words ? entry('tool', excerpt(words, 100)).map((one) => withFull(one, call)) : abridged('tool', call, 1);
}

function completed(item: CodexItem, calls: BrowserCalls): PrettyEntry[] {
  switch (item.type) {
    case 'agent_message': {
      const report = REPORT.read(item.text);
      return entry('say', report ? `${report.status}: ${report.summary}` : item.text);
    }
    case 'reasoning':
      return abridged('think', item.text, 3);
    case 'command_execution': {
      const exit = item.exit_code ? `\nexit ${item.exit_code}` : '';
      const [output] = abridged('output', item.aggregated_output, 6);
      const text = ((output?.text ?? '') + exit).replace(/^\n/, '');
      return text ? [{ ...output, label: 'output', text, bad: exit !== '' }] : [];
    }
    case 'mcp_tool_call': {
      const parts = item.result?.content.map((part) => part.text ?? `[${part.type}]`) ?? [];
      calls.read(parts.join('\n'));
      return abridged('output', item.error?.message ?? parts.join('\n'), 4, item.status === 'failed');
    }
    case 'file_change':
      return entry(
        'edit',
        item.changes.map(({ kind, path }) => `${kind} ${path}`).join('\n'),
        item.status === 'failed',
      );
    case 'error':
      return entry('error', item.message, true);
  }
}

/** Gives a function for the entries of one log, which must come in order. */
export function prettifier(): (logged: LogEntry) => PrettyEntry[] {
  const calls = new BrowserCalls();
  return (logged) => prettify(logged, calls);
}

function prettify(logged: LogEntry, calls: BrowserCalls): PrettyEntry[] {
  if (logged.kind === 'prompt') {
    calls.readPrompt(logged.text);
    return abridged('prompt', logged.text, 8);
  }
  if (logged.kind === 'damage') return entry('error', logged.text, true);
  if (logged.kind === 'ending') return entry('end', `turn ${logged.turn}: ${logged.text}`, !logged.ok);
  const event = toEvent(logged.event);
  if (event.type === 'item.started') return started(event.item, calls);
  if (event.type === 'item.completed') return completed(event.item, calls);
  return event.type === 'error' ? entry('error', event.message, true) : [];
}

/** A job's whole log, for people. */
export async function readPrettyLog(id: string): Promise<PrettyEntry[]> {
  return logReader()(await readJob(id)).flatMap(prettifier());
}

/** An entry as lines of text, with the label in the margin. */
export function prettyText({ label, text }: PrettyEntry): string {
  return `${label === 'output' ? '' : label}`.padEnd(8) + text.replaceAll('\n', `\n${' '.repeat(8)}`);
}
