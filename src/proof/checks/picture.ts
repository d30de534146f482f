import { markTrace } from '../../browser/trace/off-trace.js';
import type { Check, Evaluated } from './check.js';
import type { Evaluation } from './evaluate.js';
import type { Seen } from '../in-page/read.js';
import { kindOf } from './catalog.js';
import { expectedOf } from './kind.js';
import { locatorOf, partly } from '../locators/locate.js';
import type { AgentPageSession } from '../session/agent-page-session.js';
import { mapTexts } from '../text/variables.js';

type Box = Seen['box'];
type Picture = Pick<Evaluated, 'screenshot' | 'mark'>;

/** The last picture, which serves again while nothing on the page has moved. */
const latest = new WeakMap<AgentPageSession, { key: string; screenshot: string }>();

async function boxOf(session: AgentPageSession, check: Check, { finding }: Evaluation): Promise<Box | undefined> {
  if (finding?.seen && !finding.seen.inFrame)
    return finding.seen.visible && !finding.seen.shell ? finding.seen.box : undefined;
  if (finding?.seen?.visible && check.target) {
    return (
      (await locatorOf(session.page, check.target).filter({ visible: true }).first().boundingBox({ timeout: 500 })) ??
      undefined
    );
  }
  const words = kindOf(check).findsWords && finding?.matches && !finding.past ? expectedOf(check) : '';
  if (!words) return undefined;
  return session.page.getByText(partly(words)).evaluateAll((all) => {
    const shown = all.length <= 20 ? all.filter((one) => __qa.isVisible(one)) : [];
    return shown.length === 1 ? __qa.read(shown, {})[0]!.box : undefined;
  });
}

async function picture(session: AgentPageSession, check: Check, evaluation: Evaluation): Promise<Picture> {
  const [box, view] = await Promise.all([
    boxOf(session, check, evaluation),
    session.page.evaluate(() => {
      const { scrollWidth, scrollHeight } = document.documentElement;
      const moment = [performance.timeOrigin, __qa.changes()];
      return { x: scrollX, y: scrollY, width: innerWidth, height: innerHeight, scrollWidth, scrollHeight, moment };
    }),
  ]);
  const { width, height } = view;
  // Scrolling to the element would change what later steps and checks find, so the picture moves instead.
  const shift = (start: number, length: number, room: number, scrolled: number, whole: number): number =>
    start >= 0 && start + Math.min(length, room / 2) <= room
      ? 0
      : Math.round(Math.max(-scrolled, Math.min(start - room / 3, whole - room - scrolled)));
  const dx = box ? shift(box.x, box.width, width, view.x, view.scrollWidth) : 0;
  const dy = box ? shift(box.y, box.height, height, view.y, view.scrollHeight) : 0;
  const clip = dx || dy ? { x: view.x + dx, y: view.y + dy, width, height } : undefined;
  const key = JSON.stringify([view, clip, session.began]);
  const screenshot =
    latest.get(session)?.key === key ? latest.get(session)!.screenshot : await session.screenshot({ clip });
  if (!screenshot) return {};
  latest.set(session, { key, screenshot });
  if (!box) return { screenshot };
  const within = (length: number, room: number): number => Math.min(1, Math.max(0, length / room));
  const [x, y] = [within(box.x - dx, width), within(box.y - dy, height)];
  const mark = {
    x,
    y,
    width: within(box.x - dx + box.width, width) - x,
    height: within(box.y - dy + box.height, height) - y,
  };
  return mark.width > 0 && mark.height > 0 ? { screenshot, mark } : { screenshot };
}

/** A check's result with a screenshot of what it looked at. */
export async function withPicture(session: AgentPageSession, check: Check, evaluation: Evaluation): Promise<Evaluated> {
  const { result, finding } = evaluation;
  const toastScreenshot = finding?.past && session.toastScreenshots.get(finding.past);
  if (toastScreenshot) return { ...result, screenshot: toastScreenshot };
  if (session.dialog) return result;
  if (result.outcome !== 'held') {
    const title = `Check ${result.outcome}: ${result.description}. Expected ${result.expected}. Found: ${result.found}`;
    await session.ask(markTrace(session.page, title)).catch(() => undefined);
  }
  const filled = mapTexts(check, (text) => session.fillStored(text));
  return { ...result, ...(await session.ask(picture(session, filled, evaluation)).catch(() => ({}))) };
}
