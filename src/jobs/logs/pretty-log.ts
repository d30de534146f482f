import { type CodexItem, toEvent } from '../../codex/events.js';
import { readJob } from '../store/inspect.js';
import { type LogEntry, logReader } from './log-reader.js';
import { parseReport } from '../report.js';

export interface PrettyEntry {
  label: 'prompt' | 'think' | 'say' | 'shell' | 'tool' | 'edit' | 'output' | 'error' | 'end';
  /** Plain text, of one line or a few. It comes from models and pages, so escape it for where it is shown. */
  text: string;
  bad: boolean;
}

const WIDTH = 200;

function excerpt(text: string, most: number): string {
  const lines = text.split('\n').filter((line) => line.trim());
  const shown = lines.slice(0, most).map((line) => (line.length > WIDTH ? `${line.slice(0, WIDTH)}…` : line));
  return [...shown, ...(lines.length > most ? [`… ${lines.length - most} more lines`] : [])].join('\n');
}

const entry = (label: PrettyEntry['label'], text: string, bad = false): PrettyEntry[] =>
  text ? [{ label, text, bad }] : [];

function started(item: CodexItem): PrettyEntry[] {
  if (item.type === 'command_execution')
    return entry('shell', excerpt(item.command.replace(/^\S*sh -l?c (['"]?)([^]*)\1$/, '$2'), 6));
  if (item.type === 'mcp_tool_call') return entry('tool', excerpt(`${item.tool} ${JSON.stringify(item.arguments)}`, 1));
  return [];
}

function completed(item: CodexItem): PrettyEntry[] {
  switch (item.type) {
    case 'agent_message': {
      const report = parseReport(item.text);
      return entry('say', report ? `${report.status}: ${report.summary}` : item.text);
    }
    case 'reasoning':
      return entry('think', excerpt(item.text, 3));
    case 'command_execution': {
      const exit = item.exit_code ? `\nexit ${item.exit_code}` : '';
      return entry('output', (excerpt(item.aggregated_output, 6) + exit).replace(/^\n/, ''), exit !== '');
    }
    case 'mcp_tool_call': {
      const parts = item.result?.content.map((part) => part.text ?? `[${part.type}]`) ?? [];
      return entry('output', excerpt(item.error?.message ?? parts.join('\n'), 4), item.status === 'failed');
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

export function prettify(logged: LogEntry): PrettyEntry[] {
  if (logged.kind === 'prompt') return entry('prompt', excerpt(logged.text, 8));
  if (logged.kind === 'damage') return entry('error', logged.text, true);
  if (logged.kind === 'ending') return entry('end', `turn ${logged.turn}: ${logged.text}`, !logged.ok);
  const event = toEvent(logged.event);
  if (event.type === 'item.started') return started(event.item);
  if (event.type === 'item.completed') return completed(event.item);
  return event.type === 'error' ? entry('error', event.message, true) : [];
}

/** A job's whole log, for people. */
export async function readPrettyLog(id: string): Promise<PrettyEntry[]> {
  return logReader()(await readJob(id)).flatMap(prettify);
}

/** An entry as lines of text, with the label in the margin. */
export function prettyText({ label, text }: PrettyEntry): string {
  return `${label === 'output' ? '' : label}`.padEnd(8) + text.replaceAll('\n', `\n${' '.repeat(8)}`);
}
