import { cached } from '../../cached.js';
import type { Seen } from '../in-page/read.js';
import type { PageSession, TransientText } from '../session/page-session.js';
import { hasWords } from '../text/words.js';
import { type AnyCheck, expectedOf, type Observation, quoted, readAll, Unsure } from './kind.js';

const MOST = 12;
const INERT = `<meta http-equiv="Content-Security-Policy" content="default-src 'none'">`;
const tried = new WeakMap<AnyCheck, Map<string, Seen[]>>();

export const ONLY_GONE = 'If it only has to be gone by now, check with during:"now".';

/** Text that showed and ended within the check's reach, newest first. */
export async function vanishedTexts(session: PageSession, check: AnyCheck): Promise<TransientText[]> {
  if (check.during === 'now') return [];
  await session.page.evaluate(() => __qa.flush());
  const { time } = session.since(check.during ?? 'action');
  const all = [...session.transients.values()].reverse();
  return all.filter(({ page, from, until }) => page === session.page && from >= time && until !== undefined);
}

/** Unless a check asks for more, only a message that went away counts: not a loading state, nor a reverted value. */
export function counts(check: AnyCheck, transient: TransientText): boolean {
  return check.during === 'action' || (transient.notice && !transient.replaced);
}

/** It may be the very message that must not come, or only a stage on the way, so an absence cannot tell. */
export function cameInPassing(session: PageSession, { text }: TransientText): Unsure {
  return new Unsure(
    `${quoted(session, text)} showed for a while, and is gone. Check with during:"action" if it must never show, or "now" if it only has to be gone.`,
  );
}

/** What the check's target matched in each vanished text, found by rebuilding them on a page of our own. */
export async function revisit(
  session: PageSession,
  check: AnyCheck,
  transients: TransientText[],
  loosely = check.not,
): Promise<[TransientText, Seen][]> {
  const known = cached(tried, check, () => new Map());
  const recent = transients.slice(0, MOST);
  const untried = recent.filter(({ id }) => !known.has(id));
  if (untried.length > 0) {
    await session.host.internalPage(async (page) => {
      for (const { id, html } of untried) {
        await page.setContent(INERT + html);
        known.set(id, await readAll(session, check, { text: true, loosely }, page));
      }
    });
  }
  return recent.flatMap((one) => (known.get(one.id) ?? []).map((seen): [TransientText, Seen] => [one, seen]));
}

export function cameAndWent(session: PageSession, check: AnyCheck, { id, text }: TransientText): Observation {
  const advice = check.not ? ONLY_GONE : undefined;
  return { matches: true, final: true, past: id, found: `${quoted(session, text)} showed, and is gone now`, advice };
}

/** A message that the target matched and that is gone. Lasting containers around it do not count. */
export async function goneTarget(
  session: PageSession,
  check: AnyCheck,
  isAbsence = check.not,
): Promise<Observation | undefined> {
  const transients = (await vanishedTexts(session, check)).filter(
    (one) => counts(check, one) || (isAbsence && one.passing),
  );
  const matched = (await revisit(session, check, transients, isAbsence)).flatMap(([one, seen]) =>
    seen.around ? [] : one,
  );
  const counted = matched.find((one) => counts(check, one));
  if (!counted && matched[0]) throw cameInPassing(session, matched[0]);
  return counted && cameAndWent(session, check, counted);
}

/** Messages of earlier actions that are still on show. A slow agent saw them leave, and a fast replay has not yet. */
export function leftovers(session: PageSession): TransientText[] {
  const [acted, loaded] = [session.since('action').time, session.since('load').time];
  return [...session.transients.values()].filter(
    ({ notice, from, until }) =>
      notice && until === undefined && from < acted && from > loaded && acted - from < 10_000,
  );
}

/** Leftovers that had a timer to take them away. One may outlast that by a moment, as it slides out. */
const leaving = new WeakSet<TransientText>();

/**
 * Whether the expected text is that of an earlier action's toast, which is about to go: "Saved", from the first save.
 * Ask before a look, as the toast may go just after it.
 */
export async function restsOnLeftover(session: PageSession, check: AnyCheck): Promise<boolean> {
  const says = ({ text }: TransientText): boolean => hasWords(text, expectedOf(check));
  if (check.during === 'load' || !leftovers(session).some(says)) return false;
  const timers = await session.ask(
    session.page.evaluate(async () => {
      const due = __qa.timers();
      // A timer that is overdue fires first.
      await new Promise((resolve) => setTimeout(resolve));
      await __qa.flush();
      return [...due, ...__qa.timers()];
    }),
  );
  const isRenewed = [...session.transients.values()].some(
    (one) => one.from >= session.since('action').time && says(one),
  );
  const earlier = leftovers(session).filter(says);
  if (timers.some((time) => time < Date.now() + session.options.checkMs)) for (const one of earlier) leaving.add(one);
  return !isRenewed && earlier.some((one) => leaving.has(one));
}
