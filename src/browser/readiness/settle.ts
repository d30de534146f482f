import { setTimeout as sleep } from 'node:timers/promises';
import type { Page, Request } from 'playwright';
import { bounded, noteTimeout } from '../bounded.js';
import type { OpenRequest, Requests } from './requests.js';
import { callOf, type TargetSession } from '../chromium/target-session.js';

export const SHORT_TIMER_MS = 500;
const QUIET_MS = 25;
/** How long a page may go on changing, and how long in all where it waits for the network. */
const RESTLESS_MS = 1000;
const LIMIT_MS = 3000;
/** A fetch whose body the page streams or never reads is not reported as finished. */
const BODY_MS = 200;
/** A URL that is asked for more often than this during one wait is being polled. */
const MAX_REPEATS = 2;

const unmindfulOfTints = new WeakSet<Page>();

/** While `work` lasts, settling does not wait for a button or a link to fade to its next colour, as after a hover. */
export async function despiteTints<T>(page: Page, work: () => Promise<T>): Promise<T> {
  unmindfulOfTints.add(page);
  try {
    return await work();
  } finally {
    unmindfulOfTints.delete(page);
  }
}

/**
 * Runs in the page. Inline styles are left out, as scripts animate by them. Once short animations of the style sheet are
 * all that goes on, they are put to their end, and the event `qa-skipped` says how much time that saved.
 */
function quietInPage(quietMs: number, limitMs: number, shortMs: number, awaitsTints: boolean): Promise<boolean> {
  const start = performance.now();
  let busyAt = start;
  let lookedAt = start;
  let awaitsFrame = false;
  const observer = new MutationObserver((records) => {
    if (records.some(({ attributeName }) => attributeName !== 'style')) busyAt = performance.now();
  });
  observer.observe(document, { subtree: true, childList: true, attributes: true, characterData: true });
  const isTint = (animation: Animation): boolean =>
    animation instanceof CSSTransition &&
    /(^|-)color$|^box-shadow$/.test(animation.transitionProperty) &&
    Boolean((animation.effect as KeyframeEffect).target?.closest('a,button,input,select,textarea,[role=button]'));
  const isEnding = (animation: Animation): boolean =>
    animation.playState === 'running' &&
    (awaitsTints || !isTint(animation)) &&
    Number(animation.effect?.getComputedTiming().endTime) <= shortMs;

  const isSkippable = (one: Animation): boolean =>
    (one instanceof CSSTransition || one instanceof CSSAnimation) && one.playbackRate === 1;
  const timeLeft = (one: Animation): number =>
    Number(one.effect?.getComputedTiming().endTime) - Number(one.currentTime);

  return new Promise((resolve) => {
    const timer = setInterval(() => {
      const now = performance.now();
      const timers = (window as unknown as { __qaTimers?: number }).__qaTimers;
      const ending = document.getAnimations().filter(isEnding);
      const isWaiting = timers || window.__qaLocalWork || awaitsFrame || document.readyState === 'loading';
      if (isWaiting || !ending.every(isSkippable)) busyAt = now;
      // A page that got no processor since the last look had no chance to change, so that time is not quiet.
      busyAt = Math.min(now, busyAt + Math.max(0, now - lookedAt - quietMs / 2));
      lookedAt = now;
      if (now - busyAt >= quietMs && ending.length > 0) {
        dispatchEvent(new CustomEvent('qa-skipped', { detail: Math.max(...ending.map(timeLeft)) }));
        for (const animation of ending) animation.finish();
        // Their ends are announced with the next frame.
        awaitsFrame = true;
        requestAnimationFrame(() => (awaitsFrame = false));
        busyAt = now;
      }
      if (now - busyAt < quietMs && now - start < limitMs) return;
      clearInterval(timer);
      observer.disconnect();
      resolve(now - busyAt >= quietMs);
    }, 5);
  });
}

/** Resolves once a page has finished answering an action, or after a bound, and says which. */
export async function settle(
  page: Page,
  { requests, isOwn }: { requests: Requests; isOwn: (url: string) => boolean },
  session: Pick<TargetSession, 'hasDialog' | 'evaluate'>,
): Promise<boolean> {
  const repeats = new Map<string, number>();
  const polls = new Set<Request>();
  const shapesPage = (open: OpenRequest): boolean =>
    open.page === page && !polls.has(open.request) && (!open.isData || isOwn(open.request.url()));
  // After that it is a long poll or a stream.
  const isAwaited = ({ request, since, answer }: OpenRequest): boolean =>
    Date.now() <
    (answer && /^(fetch|xhr)$/.test(request.resourceType()) ? answer.at + BODY_MS : since + LIMIT_MS + QUIET_MS);
  let lastEventAt = 0;
  const onChange = (open: OpenRequest, what: 'began' | 'ended'): void => {
    if (!shapesPage(open)) return;
    if (what === 'began') {
      const key = `${open.request.url()} ${open.request.postData()?.slice(0, 500)}`.replace(/\d{10,}/g, '');
      repeats.set(key, (repeats.get(key) ?? 0) + 1);
      if (repeats.get(key)! > MAX_REPEATS) return void polls.add(open.request);
    }
    lastEventAt = performance.now();
  };

  requests.on('change', onChange);
  try {
    const deadline = performance.now() + LIMIT_MS;
    let patience = RESTLESS_MS;
    while (performance.now() < deadline && patience > 0 && !page.isClosed() && !session.hasDialog) {
      const start = performance.now();
      if (requests.openIn(page).some((open) => shapesPage(open) && isAwaited(open))) {
        await sleep(5);
        continue;
      }
      const script = callOf(quietInPage, QUIET_MS, patience, SHORT_TIMER_MS, !unmindfulOfTints.has(page));
      const quiet = await bounded(session.evaluate<boolean>(script), deadline - start);
      if (quiet && lastEventAt < start) return true;
      // No answer means that the document was replaced meanwhile.
      if (quiet === undefined) await sleep(5);
      else patience -= performance.now() - start;
    }
    if (!page.isClosed() && !session.hasDialog)
      noteTimeout('a page to settle', performance.now() - deadline + LIMIT_MS);
    return false;
  } finally {
    requests.off('change', onChange);
  }
}
