import { existsSync } from 'node:fs';
import { closingOf, type TurnOutcome, STOPPED } from './outcome.js';
import type { Tally } from './tally.js';

const TICK_MS = 100;
/** How long Codex may take to exit once it has closed the turn. */
const LINGER_MS = 5000;

export interface TurnLimits {
  idleTimeoutMs: number;
  timeoutMs?: number;
  signal?: AbortSignal;
  /** `qa agent stop` makes this file. A signal would end a whole fan-out for the sake of one job. */
  stopFile: string;
}

function inWords(ms: number): string {
  return ms < 120_000 ? `${ms / 1000} s` : `${Math.round(ms / 6000) / 10} min`;
}

export function stopRequested({ signal, stopFile }: TurnLimits): boolean {
  return signal?.aborted === true || existsSync(stopFile);
}

/** Calls `interrupt` when the turn has to end. Its clock stands still while the machine sleeps. */
export function startWatchdog(
  limits: TurnLimits,
  tally: Tally,
  interrupt: (outcome: TurnOutcome) => void,
): { progress(): void; stop(): void } {
  const { idleTimeoutMs, timeoutMs = Infinity } = limits;
  let [total, idle, last] = [0, 0, performance.now()];

  function verdict(): TurnOutcome | undefined {
    if (stopRequested(limits) || (idle > LINGER_MS && closingOf(tally))) return STOPPED;
    if (total > timeoutMs) return { ending: 'timeout', reason: `timeout: not finished after ${inWords(timeoutMs)}` };
    if (idle <= idleTimeoutMs) return undefined;
    if (tally.events === 0)
      return { ending: 'silent', reason: `stalled: Codex never wrote an event in ${inWords(idleTimeoutMs)}` };
    const trouble = tally.trouble ? ` (last error: ${tally.trouble})` : '';
    return { ending: 'stalled', reason: `stalled: no progress for ${inWords(idleTimeoutMs)}${trouble}` };
  }

  const timer = setInterval(() => {
    const now = performance.now();
    const passed = Math.min(now - last, 50 * TICK_MS);
    [total, idle, last] = [total + passed, idle + passed, now];
    const outcome = verdict();
    if (outcome) interrupt(outcome);
  }, TICK_MS);

  return { progress: () => (idle = 0), stop: () => clearInterval(timer) };
}
