import type { BrowserEvent } from '../browser/guarded.js';
import type { Transcript } from '../proof/recording/transcript.js';
import type { Cause, ReplayResult } from '../record/schema.js';
import type { Fault } from './evidence.js';
import { counts, interferenceIn, interferenceWith } from './interference.js';
import { vacuousCheck } from './vacuity.js';

export type ReplayOutcome = Pick<ReplayResult, 'outcome' | 'detail'> & { cause?: Cause };

type Replayed = Pick<Transcript, 'checks' | 'setbacks'> & { events: readonly BrowserEvent[]; fault?: Fault };

const voided = ({ cause, message }: Fault): ReplayOutcome => ({ outcome: 'fault', cause, detail: message });
const broken = (detail: string): ReplayOutcome => ({ outcome: 'broken', cause: 'step', detail });

/** What a replay, or an exported spec, shows of one criterion. */
export function replayOutcome(
  { checks: all, setbacks: every, events, fault }: Replayed,
  criterion: number,
): ReplayOutcome {
  if (fault) return voided(fault);
  const checks = all.filter(({ check }) => check.criterion === criterion);
  const setbacks = every.filter((setback) => setback.criterion === criterion);

  const failed = checks.find((made) => made.result.outcome === 'failed' && counts(made, events))?.result;
  if (failed)
    return { outcome: 'fail', detail: `Expected ${failed.description}: ${failed.expected}. Found: ${failed.found}` };
  const interference = [
    ...checks.map((made) => interferenceWith(made, events)),
    ...setbacks.map(({ marks }) => interferenceIn(events.slice(marks.start, marks.now))),
  ].find(Boolean);
  if (interference) return voided(interference);

  const outage = setbacks.find(({ outcome }) => outcome === 'fault');
  if (outage) return voided({ cause: 'app', message: outage.detail });
  if (setbacks[0]) return broken(setbacks[0].detail);
  if (checks.length === 0) return broken('The recording has no check for it.');
  const vacuous = vacuousCheck(checks)?.result;
  if (vacuous) return broken(`The check on ${vacuous.description} shows nothing: ${vacuous.vacuous}.`);
  return { outcome: 'pass', detail: checks.length === 1 ? 'Its check held.' : `All ${checks.length} checks held.` };
}
