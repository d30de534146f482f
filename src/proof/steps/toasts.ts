// A toast often stays for as long as an action may take, and for longer while the pointer is on it.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Locator } from 'playwright';
import type { PageSession } from '../session/page-session.js';

const PAUSE_MS = 50;

/** Runs in the page. */
function toastOver([element, other]: Element[]): { isHovered: boolean; hasTimer: boolean } | undefined {
  if (!element || other) return undefined;
  // As the action is about to.
  (element as { scrollIntoViewIfNeeded?(): void }).scrollIntoViewIfNeeded?.();
  const { x, y, width, height } = element.getBoundingClientRect();
  const hit = document.elementFromPoint(x + width / 2, y + height / 2);
  const around = __qa.lineage(element);
  if (!hit || __qa.lineage(hit).includes(element)) return undefined;
  const parts = __qa.lineage(hit).filter((one) => !around.includes(one) && __qa.isNotice(one));
  if (parts.length === 0) return undefined;
  return { isHovered: parts.some((one) => one.matches(':hover:not(html)')), hasTimer: __qa.timers().length > 0 };
}

/** Waits up to `ms` for a toast to leave an element, so that the action on it has its own time afterwards. */
export async function outlastToast(session: PageSession, element: Locator, ms: number): Promise<void> {
  const { page, transients, watch, options } = session;
  const shows = [...transients.values()].some((one) => one.notice && one.until === undefined && one.page === page);
  const deadline = Date.now() + ms;
  while (shows && Date.now() < deadline && !options.signal?.aborted) {
    const toast = await watch.ask(() => element.evaluateAll(toastOver));
    if (toast?.isHovered) await page.mouse.move(0, 0);
    else if (!toast?.hasTimer) return;
    await sleep(PAUSE_MS);
  }
}
