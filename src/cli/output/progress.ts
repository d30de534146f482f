import { createLogUpdate } from 'log-update';
import type { TicketResult } from '../../record/schema.js';
import { count, duration, oneLine, shorten, tokens } from '../../report/words.js';
import type { RunEvent } from '../../run/events.js';
import { paintFor, verdictLabel, type Paint } from './paint.js';

const REFRESH_MS = 200;
const BAR_WIDTH = 20;

interface Activity {
  stage: string;
  action: string;
  since: number;
  tokens: number;
}

export interface Progress {
  emit: (event: RunEvent) => void;
  close(): void;
}

/** Shows a run on stderr: a live line for each job on a terminal, and plain lines anywhere else. */
export function watchProgress(stream: NodeJS.WriteStream = process.stderr): Progress {
  const paint = paintFor(stream);
  const live =
    stream.isTTY && !process.env.CI && process.env.TERM !== 'dumb'
      ? createLogUpdate(stream, { showCursor: true })
      : undefined;
  const active = new Map<string, Activity>();
  const startedAt = Date.now();
  let [done, total] = [0, 0];

  function draw(): void {
    const width = Math.max(...[...active.keys()].map((id) => id.length), 0);
    const jobs = [...active].slice(0, Math.max((stream.rows || 24) - 4, 1)).map(([id, job]) => {
      const spent = job.tokens > 0 ? `  ${count(job.tokens, 'token')}` : '';
      const doing = job.action ? `${job.stage}: ${job.action}` : job.stage;
      const line = `  ${id.padEnd(width)}  ${doing.padEnd(34)} ${duration((Date.now() - job.since) / 1000).padStart(6)}${spent}`;
      return shorten(line, (stream.columns || 80) - 1);
    });
    const filled = Math.round((BAR_WIDTH * done) / Math.max(total, 1));
    const bar = `${paint.cyan('━'.repeat(filled))}${paint.dim('─'.repeat(BAR_WIDTH - filled))}`;
    live?.([...jobs, `${bar} ${done}/${total} done, ${duration((Date.now() - startedAt) / 1000)}`].join('\n'));
  }

  function print(line: string): void {
    live?.clear();
    stream.write(`${line}\n`);
  }

  function emit(event: RunEvent): void {
    switch (event.type) {
      case 'begin':
        ({ done, total } = event);
        return print(`Run ${event.runId}: ${count(total, 'ticket')}${done > 0 ? `, ${done} already done` : ''}`);
      case 'notice':
        return print(oneLine(event.text));
      case 'stage':
        active.set(event.id, {
          since: Date.now(),
          tokens: 0,
          ...active.get(event.id),
          stage: oneLine(event.stage),
          action: '',
        });
        return live || ['replay', 'recording'].includes(event.stage)
          ? undefined
          : print(`${event.id}: ${oneLine(event.stage)}`);
      case 'action':
        return void Object.assign(active.get(event.id) ?? {}, {
          action: event.action.replace(/^(browser|qa)_/, '').replaceAll('_', ' '),
        });
      case 'tokens':
        return void Object.assign(active.get(event.id) ?? {}, { tokens: event.tokens });
      case 'done':
        active.delete(event.id);
        if (!event.result) return undefined;
        return print(
          `${event.probe ? '' : `[${String(++done).padStart(String(total).length)}/${total}] `}${resultLine(paint, event.result)}`,
        );
    }
  }

  const timer = live && setInterval(draw, REFRESH_MS).unref();
  return {
    emit,
    close() {
      clearInterval(timer);
      live?.clear();
    },
  };
}

export function resultLine(paint: Paint, { id, title, verdict, seconds, usage, recording }: TicketResult): string {
  const cost = recording === 'replayed' ? 'from its recording' : tokens(usage);
  return `${verdictLabel(paint, verdict)} ${id}  ${shorten(oneLine(title), 60)} ${paint.dim(`(${duration(seconds)}, ${cost})`)}`;
}
