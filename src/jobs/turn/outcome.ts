import { DISK_FULL, type CodexFault, faultOf } from '../../codex/faults.js';
import { codeOf, messageOf, QaError } from '../../errors.js';
import type { Exit } from '../process/codex-process.js';
import type { Ending, State } from '../job.js';
import type { Tally } from './tally.js';

export interface TurnOutcome {
  ending: Ending;
  /** The ending in words. */
  reason: string;
  /** Set when the cause will hit every job. */
  fault?: CodexFault;
}

export const STOPPED: TurnOutcome = { ending: 'stopped', reason: 'stopped on request' };

export function stateAfter(ending: Ending): State {
  return ending === 'completed' ? 'done' : ending === 'stopped' ? 'stopped' : 'failed';
}

/** How Codex itself closed the turn, if it did. */
export function closingOf(tally: Tally): TurnOutcome | undefined {
  if (tally.totalUsage) return { ending: 'completed', reason: 'completed' };
  if (tally.failure === undefined) return undefined;
  return { ending: 'failed', reason: tally.failure, fault: faultOf(tally.failure, true) };
}

/** Why Codex exited without closing the turn. */
export function outcomeOfExit(tally: Tally, { code, signal, stderr }: Exit): TurnOutcome {
  const said = stderr
    .replace(/^Stack backtrace:[^]*/im, '')
    .split('\n')
    .filter((line) => line.trim() && !line.startsWith('Reading '))
    .slice(-8)
    .join('\n');
  if (!signal && tally.events === 0) {
    const reason = `Codex did not start: ${said || `exit code ${code}`}`;
    return { ending: 'failed', reason, fault: faultOf(reason, false) };
  }
  const how = signal ? `was killed by ${signal}` : `exited with code ${code}`;
  const fault = faultOf(said, true) === DISK_FULL ? DISK_FULL : undefined;
  return { ending: 'crashed', reason: `Codex ${how} before the turn ended${said && `: ${said}`}`, fault };
}

/** An error of the supervisor's own. */
export function outcomeOfError(error: unknown): TurnOutcome {
  const reason = messageOf(error);
  if (codeOf(error) === 'ENOSPC' || faultOf(reason, true) === DISK_FULL)
    return { ending: 'failed', reason: `the disk is full (${reason})`, fault: DISK_FULL };
  const remedy = error instanceof QaError ? error.remedy : undefined;
  return { ending: 'failed', reason, fault: remedy ? { kind: 'bad-config', remedy } : undefined };
}
