import { isDeepStrictEqual } from 'node:util';
import { ignore } from '../../browser/bounded.js';
import { offTrace } from '../../browser/trace/off-trace.js';
import type { AgentPageSession } from './agent-page-session.js';
import { capture, masksIn, textIn } from './screenshot.js';

/** Call once the page has settled and its secrets are known. Gives the JPEG, if that is how the page still looks. */
export type EarlyPicture = () => Promise<Buffer | undefined>;

/** Runs in the page. Undefined while more than a colour is in transition. */
function pose(): number[] | undefined {
  const moves = (one: Animation): boolean =>
    one.playState === 'running' && !(one instanceof CSSTransition && /(^|-)color$/.test(one.transitionProperty));
  if (document.getAnimations().some(moves) || document.querySelector('canvas,video')) return undefined;
  const loading = [...document.images].filter(({ complete }) => !complete).length;
  return [performance.timeOrigin, __qa.changes(), loading, scrollX, scrollY, innerWidth, innerHeight];
}

/** All by which a change would be known. Undefined if the page is not still, or has something to be covered. */
async function stateOf({ page, host, options, dialog }: AgentPageSession): Promise<unknown> {
  if (dialog || page.frames().length > 1 || host.requests.openIn(page).length > 0) return undefined;
  const frame = page.mainFrame();
  const [posed, text] = await Promise.all([frame.evaluate(pose), textIn(frame)]);
  return posed && (await masksIn(frame, text, options.redactor)).length === 0 ? [posed, text] : undefined;
}

/** Pictures a page during the wait for it to settle, which a page that has already done so would spend idle. */
export function beginPicture(session: AgentPageSession): EarlyPicture {
  const taking = offTrace(session.page, async () => {
    const state = await stateOf(session);
    return state ? { state, image: await capture(session.page, []) } : undefined;
  }).catch(ignore);
  return async () => {
    const taken = await taking;
    return taken && isDeepStrictEqual(taken.state, await stateOf(session)) ? taken.image : undefined;
  };
}
