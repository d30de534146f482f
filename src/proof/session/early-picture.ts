import { once } from 'node:events';
import { isDeepStrictEqual } from 'node:util';
import { ignore } from '../../browser/bounded.js';
import { offTrace } from '../../browser/trace/off-trace.js';
import type { AgentPageSession } from './agent-page-session.js';
import { capture, type FrameText, masksIn, textIn } from './screenshot.js';

/** Call once the page has settled and its secrets are known. Gives the JPEG, if that is how the page still looks. */
export type EarlyPicture = () => Promise<Buffer | undefined>;

/** A page that keeps changing is pictured only when it has settled. */
const MOST_TRIES = 3;

interface PoseQuery {
  /** Whether a colour that is in transition counts as movement. */
  awaitsTints: boolean;
  /** Waits a moment, until the page has come to rest in another pose than this. */
  unlike?: string;
}

/** Runs in the page. Empty while something moves. */
async function poseInPage({ awaitsTints, unlike }: PoseQuery): Promise<string> {
  const isTint = (one: Animation): boolean =>
    one instanceof CSSTransition && /(^|-)color$/.test(one.transitionProperty);
  // Of one that never ends, any moment is as good as another.
  const moves = (one: Animation): boolean =>
    one.playState === 'running' &&
    one.effect?.getComputedTiming().endTime !== Infinity &&
    (awaitsTints || !isTint(one));
  const read = (): string => {
    if (document.getAnimations().some(moves) || document.querySelector('canvas,video')) return '';
    const loading = [...document.images].filter(({ complete }) => !complete).length;
    return [performance.timeOrigin, __qa.allChanges(), loading, scrollX, scrollY, innerWidth, innerHeight].join();
  };
  let pose = read();
  if (unlike === undefined) return pose;
  for (let looks = 0; looks < 10; looks++) {
    // A timer would keep the page from settling.
    await new Promise((passed) => AbortSignal.timeout(8).addEventListener('abort', passed));
    const before = pose;
    pose = read();
    if (pose && pose === before && pose !== unlike) return pose;
  }
  return unlike;
}

const isAtRest = ({ page, host, dialog }: AgentPageSession): boolean =>
  !dialog && page.frames().length === 1 && host.requests.openIn(page).length === 0;

/** Undefined if the page has something to be covered. */
async function plainText({ page, options }: AgentPageSession): Promise<FrameText | undefined> {
  const text = await textIn(page.mainFrame());
  return (await masksIn(page.mainFrame(), text, options.redactor)).length === 0 ? text : undefined;
}

/** Pictures a page each time that it comes to rest, until it has `settled`. That wait is mostly spent idle. */
export function beginPicture(session: AgentPageSession, settled: AbortSignal, awaitsTints = false): EarlyPicture {
  const { page } = session;
  const poseOf = (unlike?: string): Promise<string> => page.evaluate(poseInPage, { awaitsTints, unlike });
  const over = once(settled, 'abort').then(() => '');
  let taken: { pose: string; text: FrameText; image: Buffer } | undefined;
  const taking = offTrace(page, async () => {
    let [pose, tried, tries] = [await poseOf(), '', 0];
    for (;;) {
      if (pose && pose !== tried && isAtRest(session)) {
        [tried, tries] = [pose, tries + 1];
        const text = await plainText(session);
        taken = text && { pose, text, image: await capture(page, []) };
      }
      if (tries === MOST_TRIES || settled.aborted) return;
      pose = await Promise.race([poseOf(tried), over]);
    }
  }).catch(ignore);
  return async () => {
    await taking;
    if (!taken || !isAtRest(session)) return undefined;
    const [pose, text] = await Promise.all([poseOf(), plainText(session)]);
    return pose === taken.pose && isDeepStrictEqual(text, taken.text) ? taken.image : undefined;
  };
}
