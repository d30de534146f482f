import { despiteTints } from '../../browser/readiness/settle.js';
import { offTrace } from '../../browser/trace/off-trace.js';
import { Baseline } from '../checks/baseline.js';
import { filledIn } from '../checks/evaluate.js';
import { casesOf, isStep } from './cases.js';
import type { Check, Evaluated } from '../checks/check.js';
import { kindOf } from '../checks/catalog.js';
import { pictureOfStep, withPicture } from '../checks/picture.js';
import type { AgentPageSession } from '../session/agent-page-session.js';
import { beginPicture, type EarlyPicture } from '../session/early-picture.js';
import type { StepOptions } from '../steps/executor.js';
import type { Entry } from './entry.js';
import { Player } from './player.js';
import type { Transcript } from './transcript.js';

export interface ReplayOptions extends StepOptions {
  /** What is pictured: every step and check, every check, or only checks that did not hold. */
  screenshots: 'steps' | 'checks' | 'failed';
  /** Whether to try each case's checks before its actions too. */
  baseline?: boolean;
  /** Awaited after each check, while the page still shows it. */
  pause?: (check: Evaluated) => Promise<void>;
  /** The entry to begin with. */
  from?: number;
  /** Asked before each entry. */
  goesOn?: (at: number, player: Player) => Promise<boolean>;
}

/** Takes recorded steps and evaluates recorded checks in a fresh session, with no model. */
export async function replay(
  session: AgentPageSession,
  entries: readonly Entry[],
  options: ReplayOptions,
): Promise<Transcript> {
  let begin: (() => EarlyPicture) | undefined;
  let early: EarlyPicture | undefined;
  const onTaken = (): void => void (early ??= begin?.());
  const { from = 0, goesOn } = options;
  const player = new Player(session, { ...options, onTaken }, entries.slice(0, from).filter(isStep).length);
  const pictures = new Map<object | undefined, string | undefined>();
  const baseline = options.baseline ? new Baseline(session, false) : undefined;
  const filled = (check: Check): Check => filledIn(session, check);
  const caseOf = new Map(casesOf(entries).flatMap((one) => one.entries.map((entry) => [entry, one.entries] as const)));
  for (const [at, entry] of [...entries.entries()].slice(from)) {
    if (goesOn && !(await goesOn(at, player))) break;
    if ('case' in entry) {
      player.openCase(entry.case);
      baseline?.openCase();
    } else if ('step' in entry) {
      const own = caseOf.get(entry)!;
      const coming = own.slice(own.indexOf(entry)).flatMap((one) => ('check' in one ? one.check : []));
      if (baseline && coming.length > 0) {
        baseline.coming = coming.map((check) => [check, () => filled(check)]);
        await offTrace(session.page, () => baseline.beforeStep(entry.step.action));
      }
      const take = (): Promise<void> => player.step(entry, at);
      const awaitsTints = mayReadColours(entries.slice(at + 1), baseline !== undefined);
      // A picture takes time, and a toast's colour or size can be measured only while it shows. The check's serves.
      const isPictured = options.screenshots === 'steps' && !measuresMessage(entries.slice(at + 1));
      const settled = new AbortController();
      [begin, early] = [isPictured ? () => beginPicture(session, settled.signal, awaitsTints) : undefined, undefined];
      await (awaitsTints ? take() : despiteTints(session.page, take)).finally(() => settled.abort());
      begin = undefined;
      const [taken, before] = [player.steps.at(-1), player.steps.at(-2)];
      if (!isPictured || taken?.at !== at || options.signal?.aborted) continue;
      const unchanged = entry.step.action === 'read' ? pictures.get(before) : undefined;
      pictures.set(taken, unchanged ?? (await offTrace(session.page, () => pictureOfStep(session, early))));
    } else {
      let heldBefore: boolean | undefined;
      const made = await offTrace(session.page, () =>
        player.check(entry.check, at, async (evaluation) => {
          heldBefore = await baseline?.heldBefore(filled(entry.check), evaluation, entry.check);
          const isPictured = options.screenshots !== 'failed' || evaluation.result.outcome !== 'held';
          return isPictured ? withPicture(session, entry.check, evaluation) : evaluation.result;
        }),
      );
      if (!made) continue;
      made.heldBefore = heldBefore;
      const last = player.steps.at(-1);
      if (options.screenshots === 'steps' && !pictures.has(last)) pictures.set(last, made.result.screenshot);
      await options.pause?.(made.result);
    }
  }
  const { checks, setbacks, closedCovers } = player;
  const steps = player.steps.map((step) => ({ ...step, screenshot: pictures.get(step) }));
  return { entries, steps, checks, setbacks, closedCovers };
}

/** Whether more than content is looked at before the next step is over. A baseline tries later checks before it. */
function mayReadColours(coming: readonly Entry[], hasBaseline: boolean): boolean {
  const nextStep = hasBaseline ? -1 : coming.findIndex((entry) => 'step' in entry);
  return coming.slice(0, nextStep < 0 ? undefined : nextStep + 1).some((entry) => {
    if (!('check' in entry)) return 'step' in entry && entry.step.action === 'read';
    const { readsContent, readsEvents } = kindOf(entry.check);
    return !readsContent && !readsEvents;
  });
}

/** Whether a check before the next step needs a message to be still on show. */
function measuresMessage(coming: readonly Entry[]): boolean {
  const nextStep = coming.findIndex((entry) => 'step' in entry);
  return coming
    .slice(0, nextStep < 0 ? undefined : nextStep)
    .some((entry) => 'check' in entry && entry.check.notice && !kindOf(entry.check).readsContent);
}
