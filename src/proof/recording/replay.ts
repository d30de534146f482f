import { offTrace } from '../../browser/trace/off-trace.js';
import { Baseline } from '../checks/baseline.js';
import { mapTexts } from '../text/variables.js';
import { casesOf } from './cases.js';
import type { Check, Evaluated } from '../checks/check.js';
import { withPicture } from '../checks/picture.js';
import type { AgentPageSession } from '../session/agent-page-session.js';
import type { StepOptions } from '../steps/executor.js';
import type { Entry } from './entry.js';
import { Player } from './player.js';
import type { Transcript } from './transcript.js';

export interface ReplayOptions extends StepOptions {
  screenshots: 'all' | 'failed';
  /** Whether to try each case's checks before its actions too. */
  baseline?: boolean;
  /** Awaited after each check, while the page still shows it. */
  pause?: (check: Evaluated) => Promise<void>;
}

/** Takes recorded steps and evaluates recorded checks in a fresh session, with no model. */
export async function replay(
  session: AgentPageSession,
  entries: readonly Entry[],
  options: ReplayOptions,
): Promise<Transcript> {
  const player = new Player(session, options);
  const baseline = options.baseline ? new Baseline(session, false) : undefined;
  const filled = (check: Check): Check => mapTexts(check, (text) => session.fillStored(text));
  const caseOf = new Map(casesOf(entries).flatMap((one) => one.entries.map((entry) => [entry, one.entries] as const)));
  for (const [at, entry] of entries.entries()) {
    if ('case' in entry) {
      player.openCase();
      baseline?.openCase();
    } else if ('step' in entry) {
      const own = caseOf.get(entry)!;
      const coming = own.slice(own.indexOf(entry)).flatMap((one) => ('check' in one ? one.check : []));
      if (baseline && coming.length > 0) {
        baseline.coming = coming.map((check) => [check, () => filled(check)]);
        await offTrace(session.page, () => baseline.beforeStep(entry.step.action));
      }
      await player.step(entry, at);
    } else {
      let heldBefore: boolean | undefined;
      const made = await offTrace(session.page, () =>
        player.check(entry.check, at, async (evaluation) => {
          heldBefore = await baseline?.heldBefore(filled(entry.check), evaluation, entry.check);
          const isPictured = options.screenshots === 'all' || evaluation.result.outcome !== 'held';
          return isPictured ? withPicture(session, entry.check, evaluation) : evaluation.result;
        }),
      );
      if (!made) continue;
      made.heldBefore = heldBefore;
      await options.pause?.(made.result);
    }
  }
  const { steps, checks, setbacks } = player;
  return { entries, steps, checks, setbacks };
}
