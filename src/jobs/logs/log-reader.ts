import { isActive, type Job } from '../job.js';
import { readTurnEvents } from './event-log.js';
import { readIfThere, turnFile } from '../store/store.js';

export type LogEntry =
  | { kind: 'prompt'; turn: number; text: string }
  /** As Codex wrote it. */
  | { kind: 'event'; turn: number; event: unknown }
  | { kind: 'damage'; turn: number; text: string }
  | { kind: 'ending'; turn: number; ok: boolean; text: string };

/** Gives a function that, each time it is shown the job, gives what has been logged since it was last called. */
export function logReader(): (job: Job) => LogEntry[] {
  let [turn, offset, begun] = [1, 0, false];

  function* news(job: Job): Generator<LogEntry> {
    for (; turn <= job.turns.length; [turn, offset, begun] = [turn + 1, 0, false]) {
      const running = turn === job.turns.length && isActive(job);
      // Until then the prompt may not be written, or not yet redacted.
      if (running && job.state === 'spawning') break;
      const text = begun ? undefined : readIfThere(turnFile(job.shortId, turn, 'prompt'));
      if (text !== undefined) yield { kind: 'prompt', turn, text };
      begun = true;

      const read = readTurnEvents(job.shortId, turn, offset);
      offset = read.offset;
      for (const event of read.events) yield { kind: 'event', turn, event };
      const file = turnFile(job.shortId, turn, 'jsonl');
      const damage = (what: string): LogEntry => ({ kind: 'damage', turn, text: `${file}: ${what}` });
      if (read.damaged) yield damage(`${read.damaged} damaged line(s) left out.`);
      if (running) break;
      if (read.unfinished) yield damage('the last line is torn, as by a crash or a full disk, and is left out.');
      const { ending, reason = 'ended', seconds = 0 } = job.turns[turn - 1]!;
      yield { kind: 'ending', turn, ok: ending === 'completed', text: `${reason} (${seconds} s)` };
    }
  }
  return (job) => [...news(job)];
}
