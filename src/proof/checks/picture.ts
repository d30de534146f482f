import { isDeepStrictEqual } from 'node:util';
import { around, type Box, holds } from '../../box.js';
import { markTrace } from '../../browser/trace/off-trace.js';
import type { Check, Evaluated } from './check.js';
import type { Evaluation } from './evaluate.js';
import { kindOf } from './catalog.js';
import { expectedOf } from './kind.js';
import { locatorOf } from '../locators/locate.js';
import type { Target } from '../locators/target.js';
import type { AgentPageSession } from '../session/agent-page-session.js';
import type { EarlyPicture } from '../session/early-picture.js';
import { boxOfWords, markOf, stillShown } from '../session/marks.js';
import type { TransientText } from '../session/page-session.js';
import { hasWords, tidy } from '../text/words.js';

type Picture = Pick<Evaluated, 'screenshot' | 'mark' | 'otherMark'>;
/** The window's place on the page. `moment` changes whenever the page does. */
type View = Box & { scrollWidth: number; scrollHeight: number; moment: number[] };

/** A picture grows to hold what is marked, up to so many windows high or wide. */
const MOST_WINDOWS = 3;
const MARGIN_PX = 24;

interface Shot {
  frame: Box;
  screenshot: string;
}

const latest = new WeakMap<AgentPageSession, { moment: string; shots: Shot[] }>();

/** The pictures that serve again, as nothing on the page has moved since they were taken. */
function shotsOf(session: AgentPageSession, view: View): Shot[] {
  const moment = JSON.stringify([view, session.began]);
  if (latest.get(session)?.moment !== moment) latest.set(session, { moment, shots: [] });
  return latest.get(session)!.shots;
}

function viewOf({ page }: AgentPageSession): Promise<View> {
  return page.evaluate(() => {
    const { scrollWidth, scrollHeight } = document.documentElement;
    const moving = document.getAnimations().filter(({ playState }) => playState === 'running').length;
    const moment = [performance.timeOrigin, __qa.allChanges(), moving];
    return { x: scrollX, y: scrollY, width: innerWidth, height: innerHeight, scrollWidth, scrollHeight, moment };
  });
}

async function boxOfTarget({ page }: AgentPageSession, target: Target): Promise<Box | undefined> {
  const shown = locatorOf(page, target).filter({ visible: true }).first();
  return (await shown.boundingBox({ timeout: 500 }).catch(() => undefined)) ?? undefined;
}

/** Where the thing that was checked is now. Nothing once it has gone: a mark around its place would mislead. */
async function boxOf(session: AgentPageSession, check: Check, { finding }: Evaluation): Promise<Box | undefined> {
  const { seen, matches, past } = finding ?? {};
  if (past || seen?.visible === false) return undefined;
  if (seen?.inFrame) return check.target && boxOfTarget(session, check.target);
  const target = check.target && locatorOf(session.page, check.target);
  if (kindOf(check).findsWords && matches) {
    const matching = { whole: check.exact && !target, anyCase: check.not && !check.exact };
    const words = await boxOfWords(target ?? session.page, expectedOf(check), matching);
    if (words) return words;
  }
  if (!seen || seen.shell) return undefined;
  return target ? stillShown(target, seen.box) : seen.box;
}

/** Scrolling to the element would change what later steps and checks find, so the picture moves instead. */
function frameFor(view: View, box: Box | undefined): Box {
  const span = (start: number, length: number, room: number, scrolled: number, whole: number): [number, number] => {
    if ((start >= 0 && start + length <= room) || whole <= room) return [0, room];
    const size = Math.round(Math.min(Math.max(room, length + 2 * MARGIN_PX), MOST_WINDOWS * room, whole));
    const from = start - Math.max(MARGIN_PX, (size - length) / 2);
    return [Math.round(Math.max(-scrolled, Math.min(from, whole - size - scrolled))), size];
  };
  const [x, width] = span(box?.x ?? 0, box?.width ?? 0, view.width, view.x, view.scrollWidth);
  const [y, height] = span(box?.y ?? 0, box?.height ?? 0, view.height, view.y, view.scrollHeight);
  return { x, y, width, height };
}

async function shoot(session: AgentPageSession, view: View, frame: Box, image?: Buffer): Promise<string | undefined> {
  const isWindow = !frame.x && !frame.y && frame.width === view.width && frame.height === view.height;
  const clip = isWindow ? undefined : { ...frame, x: view.x + frame.x, y: view.y + frame.y };
  const shots = shotsOf(session, view);
  const known = shots.find((shot) => isDeepStrictEqual(shot.frame, frame));
  if (known) return known.screenshot;
  const screenshot = await (image ? session.keep(image) : session.screenshot({ clip }));
  if (screenshot) shots.push({ frame, screenshot });
  return screenshot;
}

async function picture(session: AgentPageSession, check: Check, evaluation: Evaluation): Promise<Picture> {
  const [box, other, view] = await Promise.all([
    boxOf(session, check, evaluation),
    check.other && evaluation.finding?.seen && boxOfTarget(session, check.other),
    viewOf(session),
  ]);
  const marked = box && other ? around(box, other) : box;
  const earlier = [...shotsOf(session, view)];
  const frames = [frameFor(view, undefined), ...earlier.map((shot) => shot.frame)];
  const frame = (marked && frames.find((one) => holds(one, marked))) ?? frameFor(view, marked);
  const screenshot = await shoot(session, view, frame);
  if (!screenshot) return {};
  // It may have gone, or moved, while the picture was taken.
  const after =
    box && (earlier.some((shot) => shot.screenshot === screenshot) ? box : await boxOf(session, check, evaluation));
  const stayed = box && after && Math.abs(after.x - box.x) + Math.abs(after.y - box.y) < MARGIN_PX;
  const [mark, otherMark] = [markOf(stayed ? box : undefined, frame), markOf(other, frame)];
  return { screenshot, ...(mark && { mark }), ...(otherMark && { otherMark }) };
}

/** The picture of a message that the check is about, taken while it showed. */
function messagePicture(session: AgentPageSession, { result, finding }: Evaluation): Picture | undefined {
  const isQuoted = ({ text, from, id }: TransientText): boolean =>
    from >= session.since('action').time &&
    session.toastScreenshots.has(id) &&
    hasWords(result.found, `"${tidy(text)}"`);
  const id = finding?.past ?? [...session.transients.values()].findLast(isQuoted)?.id ?? '';
  const [screenshot, mark] = [session.toastScreenshots.get(id), session.toastMarks.get(id)];
  return screenshot ? { screenshot, ...(mark && { mark }) } : undefined;
}

/** A check's result with the page's address, and a screenshot of what it looked at. */
export async function withPicture(session: AgentPageSession, check: Check, evaluation: Evaluation): Promise<Evaluated> {
  const result = { ...evaluation.result, url: session.page.url() };
  const message = messagePicture(session, evaluation);
  if (message && evaluation.finding?.past) return { ...result, ...message };
  if (session.dialog) return result;
  if (result.outcome !== 'held') {
    const title = `Check ${result.outcome}: ${result.description}. Expected ${result.expected}. Found: ${result.found}`;
    await session.ask(markTrace(session.page, title)).catch(() => undefined);
  }
  const filled = session.filled(check);
  const now = await session.ask(picture(session, filled, evaluation)).catch((): Picture => ({}));
  return { ...result, ...(now.mark ? now : (message ?? now)) };
}

/** The window after a step. The checks that follow use the same picture while nothing changes. */
export async function pictureOfStep(session: AgentPageSession, early?: EarlyPicture): Promise<string | undefined> {
  if (session.dialog) return undefined;
  const take = async (): Promise<string | undefined> => {
    const [, view, image] = await Promise.all([session.page.evaluate(() => __qa.flush()), viewOf(session), early?.()]);
    const showing = [...session.transients.values()].filter(
      ({ id, notice, until, page }) =>
        notice && until === undefined && page === session.page && !session.toastScreenshots.has(id),
    );
    const taking = shoot(session, view, frameFor(view, undefined), image);
    if (showing.length > 0) await session.pictureMessages(showing, taking);
    return taking;
  };
  return session.ask(take()).catch(() => undefined);
}
