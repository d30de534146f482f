import { setTimeout as sleep } from 'node:timers/promises';
import type { Request } from 'playwright';
import type { Evaluated } from './check.js';
import { isBug, messageOf } from '../../errors.js';
import { describeCheck, describeExpected } from './describe.js';
import { whatMoved } from './observed.js';
import { leftovers } from './vanished-text.js';
import { isAbsence, kindOf } from './catalog.js';
import { ANY_PAGE, type AnyCheck, type Observation, Lost, Malformed, Unsure } from './kind.js';
import { awaited, missingData, outage, outlastFades, readiness, stayCalm } from '../session/readiness.js';
import type { PageSession } from '../session/page-session.js';
import { echoesReading } from '../rules/remembered.js';
import { askScrolling } from './scroll-through.js';
import { whereabouts } from './whereabouts.js';
import { simulationOf } from '../simulation/simulation.js';

export interface Evaluation {
  result: Evaluated;
  /** The last look, if it told anything. */
  finding?: Observation;
  /** The target matches no element, or several, on a page that has loaded. */
  lost?: boolean;
}

type Conclusion = Pick<Evaluated, 'outcome' | 'found' | 'vacuous'> & Omit<Evaluation, 'result'>;

const PAUSES_MS = [20, 50, 100, 100, 250];
const INVALID_SELECTOR =
  /while parsing|not a valid (selector|XPath)|Unknown engine|Malformed selector|Unknown attribute/i;

/** Requests that outlasted a whole check, and so do not hold up the next one that finds what it expects. */
const outwaited = new WeakSet<Request>();

export function firstLine(error: unknown): string {
  return messageOf(error)
    .split('\n')[0]!
    .replace(/^\w+\.\w+: (Error: )?/, '');
}

const MAY_BE_ANY_PAGE =
  'nothing tells this page from an error page. Before any further step, also check something that only the right page shows, such as its heading. If you have gone on, withdraw this check and make both again';

const SHOWS_ON_HOVER =
  'It is on the page, and shows on hover. Hover over its row or card and check again, or check with during:"now" if it only has to be hidden until then.';

const unknown = (found: string): Conclusion => ({ outcome: 'unknown', found });

/** An absence counts only on a page that has finished, and has loaded. Undefined: look again. */
async function confirmAbsence(
  session: PageSession,
  check: AnyCheck,
  held: Conclusion,
  late: boolean,
): Promise<Conclusion | undefined> {
  if (session.dialog) return held;
  const { loading, stalled, listening, unloaded, blank, bare } = await readiness(session, late ? 1000 : 0);
  const aboutContent = kindOf(check).readsContent;
  const waiting = loading ?? (aboutContent ? stalled : undefined);
  if (!late && (waiting || (blank && session.page.url() !== 'about:blank'))) return undefined;
  if (!late && listening && aboutContent) return undefined;
  if (waiting) return unknown(`The page is still loading: ${waiting}.`);
  const { refused, failed } = aboutContent ? missingData(session) : {};
  if (refused) return unknown(refused);
  const doubt = unloaded ?? failed;
  if (doubt) return { ...held, vacuous: `${doubt}, so anything would be absent from it` };
  const container = held.finding?.seen;
  const isPlaced = container?.visible && !container.shell;
  return aboutContent && bare && !isPlaced ? { ...held, vacuous: held.vacuous ?? MAY_BE_ANY_PAGE } : held;
}

/** What shows while an answer is awaited may be a guess that the answer takes back. */
function awaitsAnswer(session: PageSession, late: boolean): boolean {
  const pending = awaited(session).filter((request) => !outwaited.has(request));
  if (late) for (const request of pending) outwaited.add(request);
  return !late && pending.length > 0;
}

async function conclude(
  session: PageSession,
  check: AnyCheck,
  finding: Observation,
  late: boolean,
): Promise<Conclusion | undefined> {
  const { found, vacuous, final } = finding;
  if (finding.matches !== (check.not ?? false)) {
    if (finding.onHover && check.during !== 'now') return late ? unknown(SHOWS_ON_HOVER) : undefined;
    const held: Conclusion = { outcome: 'held', found, vacuous, finding };
    if (isAbsence(check)) return confirmAbsence(session, check, held, late);
    if (finding.leaving && !late) return undefined;
    return final || finding.seen?.notice || session.dialog || !awaitsAnswer(session, late) ? held : undefined;
  }
  if (!final && !late) return undefined;
  const loading = final || session.dialog ? undefined : (await readiness(session, 1000)).loading;
  if (loading) return unknown(`The page is still loading: ${loading}. So far: ${found}`);
  if (session.page.url().startsWith('chrome-error:')) return unknown('The page could not be loaded.');
  const note = simulationOf(session).held.length > 0 ? ' (a request is still held back by the simulation)' : '';
  const advice = finding.onHover ? 'It shows on hover. Hover over its row or card, and check again.' : finding.advice;
  return { outcome: 'failed', found: found + note, finding: { ...finding, advice } };
}

async function undecided(session: PageSession, error: unknown): Promise<Conclusion> {
  if (!(error instanceof Unsure)) return unknown(outage(session) ?? firstLine(error));
  const loading = await readiness(session, 1000).then((state) => state.loading, firstLine);
  return loading
    ? unknown(`The page is still loading: ${loading}.`)
    : { ...unknown(error.message), lost: error instanceof Lost };
}

/** Checks share one wait from the last step, which ends early on a page where nothing can still change. */
async function isNoUseWaiting(session: PageSession): Promise<boolean> {
  if (awaited(session).length > 0 || simulationOf(session).held.length > 0) return false;
  return session.patience.isSpent || session.ask(session.patience.isStill(session.page)).catch(() => false);
}

async function poll(session: PageSession, check: AnyCheck): Promise<Conclusion> {
  const kind = kindOf(check);
  let deadline = Date.now() + session.options.checkMs;
  // If the page navigates meanwhile, the looks below find it loading.
  const mustLast = isAbsence(check) || (session.expectsNoChange && !check.notice);
  if (mustLast && !session.dialog) await stayCalm(session, deadline).catch(() => undefined);
  let extended = false;
  for (let round = 0; ; round++) {
    const late = Date.now() >= deadline;
    const down = outage(session);
    if (down) return unknown(down);
    if (session.dialog && !kind.readsEvents) return unknown('A native dialog blocks the page.');
    try {
      const looking = kind.look(session, check);
      const finding = await (session.dialog ? looking : askScrolling(session, looking));
      // A toast of an earlier action, which a slow agent saw leave, is still there in a fast replay.
      if (
        late &&
        !extended &&
        isAbsence(check) &&
        finding.matches === (check.not ?? false) &&
        leftovers(session).length > 0
      ) {
        [deadline, extended] = [Date.now() + 2 * session.options.checkMs, true];
        continue;
      }
      const conclusion = await conclude(session, check, finding, late);
      const isOpen = conclusion?.outcome === 'held' && kind.readsContent && !session.dialog;
      // An absence: the page was found ready after the look, and may be so because what was sought has come in between.
      // Anything else that came late may only be what a dialog shows as it closes.
      if (isOpen && (isAbsence(check) || (round > 0 && !finding.final && (await outlastFades(session))))) {
        const again = await askScrolling(session, kind.look(session, check));
        if (again.matches !== finding.matches) {
          if (late) return unknown('The page changed while it was being checked.');
          continue;
        }
      }
      if (conclusion?.outcome === 'held' && round > 0 && !late) session.patience.restart();
      if (conclusion) return conclusion;
    } catch (error) {
      if (error instanceof Malformed || isBug(error)) throw error;
      if (INVALID_SELECTOR.test(String(error))) throw new Malformed(`The selector is not valid: ${firstLine(error)}`);
      if (late) return undecided(session, error);
    }
    if (!extended && (await isNoUseWaiting(session))) deadline = Date.now();
    await sleep(Math.max(0, Math.min(PAUSES_MS[round] ?? 250, deadline - Date.now())));
  }
}

/** A stored check with its variables' values, as a kind looks for it. */
export function filledIn<Stored extends AnyCheck>(session: PageSession, stored: Stored): Stored {
  const check = session.filled(stored);
  return kindOf(check).expression ? { ...check, expected: stored.expected } : check;
}

/** Evaluates a stored check, waiting until it holds or its time is up. Throws a `Malformed` if it makes no sense. */
export async function evaluate(session: PageSession, stored: AnyCheck): Promise<Evaluation> {
  const check = filledIn(session, stored);
  const [description, expected] = [describeCheck(check), describeExpected(check)];
  const { finding, lost, outcome, found, ...rest } = await simulationOf(session).whileTimePasses(poll(session, check));
  const isEcho = outcome === 'held' && echoesReading(stored, session.remembered, session.began.time);
  const vacuous = isEcho ? `it expects what was just read there, so ${ANY_PAGE}` : rest.vacuous;
  const hasFailed = outcome === 'failed' && finding && check.observed;
  const moved = hasFailed && (await session.ask(whatMoved(session, check, finding)).catch(() => undefined));
  const where = outcome === 'held' && finding && (await whereabouts(session, check, finding));
  const result = {
    ...(moved && { moved }),
    description,
    expected,
    found,
    ...(where && { where }),
    outcome,
    ...(vacuous && { vacuous }),
    ...(isAbsence(check) && { absence: true }),
  };
  return { result, finding, lost };
}
