import { setTimeout as sleep } from 'node:timers/promises';
import type { JSHandle, Locator, Page } from 'playwright';
import { ignore } from '../../browser/bounded.js';

/** Pixels from an element's top left corner. */
interface Point {
  x: number;
  y: number;
}

/** An ordinary action is over by then. */
const HESITATION_MS = 400;
/** More than the distance at which libraries tell a drag from a click. */
const NUDGE = 12;
const MOVES = 8;
const FRAME_MS = 20;
const LONGEST_HOLD_MS = 1000;

/** Runs in the page. */
function pauseEndlessAnimations(element: Element): Animation[] {
  const endless = __qa
    .lineage(element)
    .flatMap((around) => around.getAnimations())
    .filter((one) => one.playState === 'running' && Number(one.effect?.getComputedTiming().endTime) > 60_000);
  for (const animation of endless) animation.pause();
  return endless;
}

/** Runs in the page. */
function takesPointer(element: Element): boolean {
  const { x, y, width, height } = element.getBoundingClientRect();
  const hit = (element.getRootNode() as Document).elementFromPoint(x + width / 2, y + height / 2);
  return hit !== null && __qa.lineage(hit).includes(element);
}

/** Playwright waits for an element to stand still, which one that pulses never does. */
export async function despiteMotion(
  element: Locator,
  timeout: number,
  action: (options: { timeout: number; force?: boolean }) => Promise<void>,
): Promise<void> {
  let paused: Promise<JSHandle<Animation[]> | undefined> | undefined;
  const pause = (): void => {
    paused = element.evaluateHandle(pauseEndlessAnimations, undefined, { timeout }).catch(ignore);
  };
  const timer = setTimeout(pause, HESITATION_MS);
  try {
    await action({ timeout });
  } catch (error) {
    const log = String(error);
    if (!log.includes('element is not stable') || log.includes('performing ')) throw error;
    // A script moves it. Forcing skips Playwright's other checks too, so they are made here.
    await element.evaluate((one) => one.scrollIntoView({ block: 'center', behavior: 'instant' }));
    if (!(await element.isEnabled()) || !(await element.evaluate(takesPointer))) throw error;
    await action({ timeout, force: true });
  } finally {
    clearTimeout(timer);
    void paused?.then((all) => all?.evaluate((each) => each.forEach((one) => one.play()))).catch(ignore);
  }
}

async function pointIn(element: Locator, position: Point | undefined, timeout: number): Promise<Point | undefined> {
  const box = await element.boundingBox({ timeout });
  if (!box) return undefined;
  return { x: box.x + (position?.x ?? box.width / 2), y: box.y + (position?.y ?? box.height / 2) };
}

/** Some lists pick an item up only once it has been held for a moment. */
async function hold(element: Locator): Promise<void> {
  const hasTimers = (): Promise<unknown> =>
    element.evaluateAll(() => (window as unknown as { __qaTimers?: number }).__qaTimers);
  const deadline = Date.now() + LONGEST_HOLD_MS;
  while ((await hasTimers()) && Date.now() < deadline) await sleep(FRAME_MS);
}

/** Drags as a hand does, since libraries that follow the pointer ignore a single jump. */
export async function drag(
  source: Locator,
  goal: Locator,
  { position, toPosition }: { position?: Point; toPosition?: Point },
  timeout: number,
): Promise<void> {
  const { mouse, keyboard } = source.page();
  const moveTo = async ({ x, y }: Point): Promise<void> => {
    await mouse.move(x, y);
    await sleep(FRAME_MS);
  };
  const glide = async (from: Point, to: Point, moves: number): Promise<void> => {
    for (let move = 1; move <= moves; move++)
      await moveTo({ x: from.x + ((to.x - from.x) * move) / moves, y: from.y + ((to.y - from.y) * move) / moves });
  };
  await despiteMotion(source, timeout, (options) => source.hover({ ...options, position }));
  const start = await pointIn(source, position, timeout);
  if (!start) throw new Error('The element is not visible.');
  // Measured first, as a list makes room under the pointer. A drop zone may show only during the drag.
  let end = await pointIn(goal, toPosition, timeout);
  const [dx, dy] = end ? [end.x - start.x, end.y - start.y] : [0, NUDGE];
  const share = Math.min(1, NUDGE / Math.hypot(dx, dy));
  const lifted = { x: start.x + dx * share, y: start.y + dy * share };
  await mouse.down();
  try {
    await hold(source);
    await glide(start, lifted, 3);
    const { width = Infinity, height = Infinity } = source.page().viewportSize() ?? {};
    const isOnScreen = (point?: Point): boolean =>
      point !== undefined && point.x >= 0 && point.y >= 0 && point.x < width && point.y < height;
    for (let tries = 0; tries < 3 && !(isOnScreen(end) && (await goal.evaluateAll(isInSight))); tries++) {
      await goal.scrollIntoViewIfNeeded({ timeout });
      await goal.evaluateAll(untilScrollingEnds);
      end = await pointIn(goal, toPosition, timeout);
    }
    if (!end || !isOnScreen(end)) throw new Error('The place to drop it cannot be brought into view.');
    await glide(lifted, end, MOVES);
    // What is under the pointer is worked out one move late.
    await moveTo(end);
  } catch (error) {
    // Dropping it just anywhere could change data.
    await keyboard.press('Escape').catch(ignore);
    await mouse.move(start.x, start.y).catch(ignore);
    throw error;
  } finally {
    await mouse.up();
  }
}

/** Runs in the page. False for what a scroller has cut off. */
function isInSight([element]: Element[]): boolean | Promise<boolean> {
  if (!element) return true;
  return new Promise((resolve) => {
    const observer = new IntersectionObserver(([entry]) => (observer.disconnect(), resolve(entry!.isIntersecting)));
    observer.observe(element);
  });
}

/** Turns the wheel over an element, or the middle of the window. With no distance, brings the element into view. */
export async function scroll(
  page: Page,
  element: Locator | undefined,
  { x = 0, y = 0 }: Partial<Point>,
  timeout: number,
): Promise<void> {
  if (element && x === 0 && y === 0) return element.scrollIntoViewIfNeeded({ timeout });
  const { width, height } = page.viewportSize() ?? { width: 0, height: 0 };
  // Whatever lies on top of the element takes the wheel, as it does for a user.
  if (element) await element.hover({ timeout, force: true });
  else await page.mouse.move(width / 2, height / 2);
  await page.mouse.wheel(x, y);
  // The wheel's answer comes before the page has moved.
  await (element ?? page.locator(':root')).evaluateAll(untilScrollingEnds);
}

/** Runs in the page. */
function untilScrollingEnds(): Promise<void> {
  return new Promise((resolve) => {
    let [still, frames] = [0, 0];
    const moved = (): void => void (still = 0);
    addEventListener('scroll', moved, true);
    const timer = setInterval(() => {
      if (++still < 6 && ++frames < 100) return;
      clearInterval(timer);
      removeEventListener('scroll', moved, true);
      resolve();
    }, 20);
  });
}
