import { UsageError } from '../errors.js';
import { interferenceIn } from '../gateway/interference.js';
import { isAbsence } from '../proof/kinds/catalog.js';
import { replay } from '../proof/replay.js';
import type { Attempt, Cause, CheckResult, ReplayResult } from '../record/schema.js';
import { attempt, type Played, type Scene } from './attempt.js';
import type { Journal } from './journal-file.js';
import { checkResultOf } from './opinions.js';
import type { Trial } from './trial.js';

export type Replayed = ReplayResult & { cause?: Cause };

export interface ReplayPlan {
  kind: 'recording' | 'replay';
  name: () => string;
  screenshots: 'all' | 'failed';
  /** Called when a check has been made, while the page still shows it. */
  pause?: (check: Omit<CheckResult, 'afterSteps'>) => Promise<void>;
}

/** Replays a journal with no model. Gives a result for each criterion that has checks, by its number. */
export async function replayJournal(
  trial: Trial,
  journal: Journal,
  plan: ReplayPlan,
): Promise<{ record: Attempt; results: Map<number, Replayed> }> {
  trial.enter(plan.kind);
  const result = await attempt(trial, { ...plan, emulation: journal.emulation }, (scene) =>
    play(trial, scene, journal, plan),
  );
  if ('value' in result) return { record: result.record, results: result.value };
  const { cause, message } = result.fault;
  const voided: Replayed = { outcome: 'fault', cause, detail: message, checks: [] };
  const numbers = journal.entries.flatMap((entry) => ('check' in entry ? entry.check.criterion : []));
  return { record: result.record, results: new Map(numbers.map((number) => [number, voided])) };
}

async function play(
  trial: Trial,
  scene: Scene,
  { entries }: Journal,
  plan: ReplayPlan,
): Promise<Played<Map<number, Replayed>>> {
  const { rig, ticket } = trial;
  const { role } = ticket;
  const { criteria, steps } = await replay(scene.stage, entries, {
    root: rig.project.root,
    signal: scene.signal,
    actionMs: rig.timeouts.actionMs,
    screenshots: plan.screenshots,
    pause: plan.pause,
    credential: (which) =>
      ticket.testsLogin && role
        ? rig.logins.credential(role, which)
        : Promise.reject(
            new UsageError(`${ticket.id} does not declare testsLogin, so its steps may not type a ${which}.`),
          ),
  });
  scene.record.steps = rig.redactor.redactDeep(steps);

  const absences = new Set(
    entries.flatMap((entry) => ('check' in entry && isAbsence(entry.check) ? entry.check.criterion : [])),
  );
  const results = new Map<number, Replayed>();
  for (const [number, { outcome, detail, checks, logIndex }] of criteria) {
    const inDoubt = outcome !== 'pass' || absences.has(number);
    const interference = inDoubt
      ? interferenceIn(scene.guarded.log.slice(scene.logStart, outcome === 'pass' ? undefined : logIndex))
      : undefined;
    results.set(number, {
      outcome: interference ? 'fault' : outcome,
      cause: interference?.cause ?? (outcome === 'broken' ? 'step' : outcome === 'fault' ? 'app' : undefined),
      detail: rig.redactor.redact(interference?.message ?? detail),
      checks: checks.map((check) =>
        checkResultOf(trial, interference ? { ...check, outcome: 'unknown' } : check, check.afterSteps),
      ),
    });
  }
  const passed = [...results.values()].every(({ outcome }) => outcome === 'pass');
  return { value: results, passed, doubtful: !passed || absences.size > 0 };
}
