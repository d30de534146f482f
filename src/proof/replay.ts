import { offTrace } from '../browser/off-trace.js';
import type { Evaluated } from './check.js';
import { withEvidence } from './evidence.js';
import type { Entry } from './journal.js';
import type { PerformOptions } from './perform.js';
import { type Outcome, Player } from './player.js';
import type { Stage } from './stage.js';

export { prune } from './prune.js';

export interface ReplayOptions extends PerformOptions {
  screenshots: 'all' | 'failed';
  /** Awaited after each check, while the page still shows it. */
  pause?: (check: Evaluated) => Promise<void>;
}

export interface ReplayedCriterion extends Outcome {
  checks: (Evaluated & { afterSteps: number })[];
}

export interface Replayed {
  /** By number. A criterion without checks has no entry. */
  criteria: Map<number, ReplayedCriterion>;
  steps: string[];
}

/** Takes recorded steps and evaluates recorded checks on a fresh stage, with no model. */
export async function replay(stage: Stage, entries: Entry[], options: ReplayOptions): Promise<Replayed> {
  const player = new Player(stage, options);
  const results = new Map<number, ReplayedCriterion['checks']>();
  for (const entry of entries) {
    if ('step' in entry) {
      await player.step(entry);
      continue;
    }
    const { check } = entry;
    const checks = results.get(check.criterion) ?? [];
    results.set(check.criterion, checks);
    const played = await offTrace(stage.page, () => player.check(check));
    if (!played) continue;
    const pictured = options.screenshots === 'all' || played.result.outcome !== 'held';
    checks.push({
      ...(pictured ? await offTrace(stage.page, () => withEvidence(stage, check, played)) : played.result),
      afterSteps: played.afterSteps,
    });
    await options.pause?.(played.result);
  }
  const criteria = [...results].map(([number, checks]) => [number, { ...player.outcomeOf(number), checks }] as const);
  return { criteria: new Map(criteria), steps: player.steps };
}
