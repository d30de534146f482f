import type { BrowserEvent } from '../browser/guarded.js';
import type { Transcript } from '../proof/recording/transcript.js';
import type { Cause, ReplayResult } from '../record/schema.js';
import type { AttemptPlan, Fault } from './evidence.js';
import { counts, interferenceIn, interferenceWith } from './interference.js';
import { vacuousChecks } from './vacuity.js';

export type ReplayOutcome = Pick<ReplayResult, 'outcome' | 'detail'> & { cause?: Cause };

type Replayed = Pick<Transcript, 'checks' | 'setbacks'> & {
  events: readonly BrowserEvent[];
  fault?: Fault;
  plan?: Pick<AttemptPlan, 'kind'>;
};

const voided = ({ cause, message }: Fault): ReplayOutcome => ({ outcome: 'fault', cause, detail: message });
const broken = (detail: string): ReplayOutcome => ({ outcome: 'broken', cause: 'step', detail });

/** What a replay, or an exported spec, shows of one criterion. */
export function replayOutcome(
  { checks: all, setbacks: every, events, fault, plan }: Replayed,
  criterion: number,
): ReplayOutcome {
  if (fault) return voided(fault);
  const checks = all.filter(({ check }) => check.criterion === criterion);
  const setbacks = every.filter((setback) => setback.criterion === criterion);

  const failures = checks
    .filter((made) => made.result.outcome === 'failed' && counts(made, events))
    .map(({ result }) => result);
  // A value that moves between an agent's look and its replay is no change of data: the result does not repeat.
  const failed = failures.find(({ moved }) => !moved || plan?.kind === 'replay');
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
  const vacuous = vacuousChecks(checks)[0]?.result;
  if (vacuous) return broken(`The check on ${vacuous.description} shows nothing: ${vacuous.vacuous}.`);
  if (failures.length > 0) {
    const changes = failures.map(
      ({ description, expected, found }) => `The ${description} was ${expected}. Now: ${found}.`,
    );
    const detail = `The data changed. ${changes.join(' ')} The ticket does not state what it should be.`;
    return { outcome: 'broken', cause: 'data', detail };
  }
  return { outcome: 'pass', detail: checks.length === 1 ? 'Its check held.' : `All ${checks.length} checks held.` };
}
