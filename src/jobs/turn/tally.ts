import type { CodexEvent } from '../../codex/events.js';
import { toUsage, type Usage } from '../../codex/usage.js';

/** What a turn's events add up to. */
export class Tally {
  events = 0;
  /** How many events show the model saying or doing something. */
  work = 0;
  threadId?: string;
  lastMessage?: string;
  commands = 0;
  readonly patchedFiles = new Set<string>();
  /** Set by `turn.completed`. */
  totalUsage?: Usage;
  /** Set by `turn.failed`. */
  failure?: string;
  /** The latest error that no progress has followed. */
  trouble?: string;

  get worked(): boolean {
    return this.work > 0;
  }

  add(event: CodexEvent): void {
    this.events++;
    this.trouble = event.type === 'error' ? event.message : undefined;
    if (event.type === 'thread.started') [this.threadId, this.failure] = [event.thread_id, undefined];
    if (event.type === 'turn.completed') this.totalUsage = toUsage(event.usage);
    if (event.type === 'turn.failed') this.failure = event.error.message;
    if ('item' in event && event.item.type !== 'error') this.work++;
    if (event.type !== 'item.completed') return;
    const { item } = event;
    if (item.type === 'agent_message') this.lastMessage = item.text;
    if (item.type === 'command_execution' && item.status !== 'declined') this.commands++;
    if (item.type === 'file_change' && item.status === 'completed')
      for (const change of item.changes) this.patchedFiles.add(change.path);
  }
}
