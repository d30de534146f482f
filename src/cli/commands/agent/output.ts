import { stripVTControlCharacters, styleText } from 'node:util';
import type { State } from '../../../jobs/job.js';

export interface Format {
  json?: boolean;
}

type Style = 'bold' | 'dim' | 'red' | 'green' | 'yellow' | 'cyan' | 'magenta';

export const STATE_STYLES: Record<State, Style> = {
  spawning: 'cyan',
  running: 'cyan',
  done: 'green',
  failed: 'red',
  stopped: 'yellow',
  takenOver: 'magenta',
};

export function paint(style: Style, text: string): string {
  return process.stdout.isTTY && process.stdout.hasColors() ? styleText(style, text) : text;
}

/** Text from a model or a page, with nothing left that a terminal would obey. */
export function inert(text: string): string {
  return stripVTControlCharacters(text).replace(/[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu, '');
}

export function printJson(value: unknown): void {
  process.stdout.write(`${JSON.stringify(value)}\n`);
}

export function print({ json }: Format, value: unknown, text: () => string): void {
  if (json) printJson(value);
  else process.stdout.write(`${text()}\n`);
}

export function span(seconds: number): string {
  if (seconds < 90) return `${Math.round(seconds)}s`;
  if (seconds < 90 * 60) return `${Math.round(seconds / 60)}m`;
  return seconds < 48 * 3600 ? `${Math.round(seconds / 3600)}h` : `${Math.round(seconds / 86_400)}d`;
}

export function since(time: string): string {
  return span((Date.now() - Date.parse(time)) / 1000);
}
