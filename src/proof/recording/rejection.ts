import { bounded } from '../../browser/bounded.js';
import { quoted } from '../checks/kind.js';
import type { PageSession } from '../session/page-session.js';
import { answerIn, type WatchedStep } from '../session/step-watch.js';

/** A lost login, a missing route and a rate limit are not about what was sent. Nor is a 500, which may be the defect. */
const refusesInput = (status: number): boolean =>
  status >= 400 && status < 500 && ![401, 404, 405, 429].includes(status);
const isRedirect = (status: number): boolean => status >= 300 && status < 400;

async function refusalBody({ answers }: PageSession): Promise<string | undefined> {
  const answer = answers.findLast((one) => refusesInput(one.status()));
  return answer && !answer.headers()['content-type']?.includes('html') ? bounded(answer.text(), 1000) : undefined;
}

/**
 * What the app says against a write that it accepted when it was recorded, if it turns it down now. An alert may only
 * say "Saving", so with no write it counts once that `isOverdue`.
 */
export async function rejectionOf(
  session: PageSession,
  step: WatchedStep,
  accepted: number,
  isOverdue: boolean,
): Promise<string | undefined> {
  const status = answerIn(session.host.log.slice(step.logIndex));
  if (status !== undefined && status >= 400 && !refusesInput(status)) return undefined;
  const { invalid = [], alerts = [] } = (await session.watch.reaction(step)) ?? {};
  const native = session.dialogs.filter(({ type, time }) => type === 'alert' && time >= step.time);
  const messages = [...invalid, ...alerts, ...native.map(({ text }) => text)];
  const say = (text: string): string => `It says ${quoted(session, text)}`;
  if (status !== undefined && refusesInput(status)) {
    const text = messages.join('; ') || (await refusalBody(session));
    return `It answered ${status}.${text ? ` ${say(text)}` : ''}`;
  }
  // Many servers send a form back with a 200, where they would have gone on to another page.
  const cameBack = status !== undefined && isRedirect(accepted) && !isRedirect(status);
  const isTurnedDown = invalid.length > 0 || (messages.length > 0 && (status === undefined ? isOverdue : cameBack));
  return isTurnedDown ? say(messages.join('; ')) : undefined;
}
