import { offTrace } from '../../browser/trace/off-trace.js';
import type { Evaluated } from '../checks/check.js';
import { withPicture } from '../checks/picture.js';
import type { AgentPageSession } from '../session/agent-page-session.js';
import type { StepOptions } from '../steps/executor.js';
import type { Entry } from './entry.js';
import { Player } from './player.js';
import type { Transcript } from './transcript.js';

export interface ReplayOptions extends StepOptions {
  screenshots: 'all' | 'failed';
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
  for (const [at, entry] of entries.entries()) {
    if ('case' in entry) player.openCase();
    else if ('step' in entry) await player.step(entry, at);
    else {
      const made = await offTrace(session.page, () =>
        player.check(entry.check, at, async (evaluation) =>
          options.screenshots === 'all' || evaluation.result.outcome !== 'held'
            ? withPicture(session, entry.check, evaluation)
            : evaluation.result,
        ),
      );
      if (made) await options.pause?.(made.result);
    }
  }
  const { steps, checks, setbacks } = player;
  return { entries, steps, checks, setbacks };
}
