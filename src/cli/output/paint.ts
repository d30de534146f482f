import picocolors from 'picocolors';
import type { Verdict } from '../../record/schema.js';

export type Paint = ReturnType<typeof picocolors.createColors>;

const COLOURS = { pass: 'green', fail: 'red', disputed: 'magenta', blocked: 'yellow' } as const;

/** Colours for a terminal, and none for a pipe, a CI log or under NO_COLOR. */
export function paintFor(stream: NodeJS.WriteStream): Paint {
  return picocolors.createColors(Boolean(stream.isTTY) && !process.env.NO_COLOR && process.env.TERM !== 'dumb');
}

export function verdictLabel(paint: Paint, verdict: Verdict): string {
  return paint[COLOURS[verdict]](verdict.toUpperCase().padEnd('disputed'.length));
}
