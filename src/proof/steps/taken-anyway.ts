import { setTimeout as sleep } from 'node:timers/promises';
import type { PageSession } from '../session/page-session.js';

/** Runs an action, and forgives an error that came only after the page had it: the step is taken, and must be recorded. */
export async function forgivingLateErrors(
  session: PageSession,
  action: () => Promise<unknown>,
  timeout: number,
): Promise<void> {
  const page = session.dialog?.page() ?? session.page;
  const wasOpen = !page.isClosed();
  try {
    await action();
  } catch (error) {
    const log = String(error);
    const wasSent = !log.includes('waiting for ') || /performing \w+ action|selected specified option/.test(log);
    const closedItsWindow = wasOpen && /has been closed|Target closed/.test(log) && wasSent;
    if (closedItsWindow) {
      if (!page.isClosed()) await page.waitForEvent('close', { timeout }).catch(() => undefined);
      if (page.isClosed() && !session.host.lost.aborted && session.tabs().length > 0) return;
    }
    if (!/Timeout \d+ms/.test(log) || !log.includes('waiting for scheduled navigations')) throw error;
    // A form was sent, and the server is slow to answer.
    const isLeaving = (): boolean =>
      session.host.requests.openIn(page).some(({ request, answer }) => request.isNavigationRequest() && !answer);
    const deadline = Date.now() + 3 * timeout;
    while (isLeaving() && Date.now() < deadline) await sleep(50);
  }
}
