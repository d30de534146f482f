import type { Opinion, ReplayResult, TicketResult } from '../../record/schema.js';
import { decisiveCheck, stepsTo } from '../evidence.js';
import { AUTHOR_WORDS, caveatsOf, count, REPLAY_WORDS, replayWords, type Status } from '../words.js';
import { attemptOf, casesOf, preconditionOf, walkThrough } from '../cases.js';
import { showWalk } from './case-walk.js';
import { checkShot, checkView } from './check-view.js';
import { h, type Child } from './dom.js';
import { fold, icon, list, notice, pill, stack } from './parts.js';
import { fileUrl, type ViewContext } from './view-context.js';
import { evidence, type Shot } from './screenshot.js';

const REPLAY_STATUS: Record<ReplayResult['outcome'], Status> = {
  pass: 'pass',
  fail: 'fail',
  broken: 'blocked',
  fault: 'blocked',
};

export function opinionView(context: ViewContext, ticket: TicketResult, opinion: Opinion, key: string): HTMLElement {
  const steps = stepsTo(ticket, opinion);
  const shot = mainShot(context, ticket, opinion);
  return h(
    'div',
    'opinion',
    h('h4', {}, AUTHOR_WORDS[opinion.by], pill(opinion.verdict, `says ${opinion.verdict}`)),
    evidence(
      shot,
      opinion.note && h('p', 'note', opinion.note),
      caveatsOf(opinion).map((caveat) => notice('blocked', caveat)),
      casesView(context, ticket, opinion, shot),
      opinion.replays.map((replay) => replayView(context, 'Replay', replay, !repeats(opinion, replay))),
      steps.length > 0 &&
        fold(
          `${key}-steps`,
          `${count(steps.length, 'step')} to get here`,
          opinion.verdict !== 'pass' && steps.length <= 6,
          preconditionOf(attemptOf(ticket, opinion.task)).map((line) => h('p', 'quiet', line)),
          list('ol', 'steps', steps),
        ),
    ),
  );
}

function casesView(context: ViewContext, ticket: TicketResult, opinion: Opinion, onShow: Shot | undefined): Child {
  return casesOf(opinion).map((tried, at) => {
    const title = tried.title ?? `Case ${at + 1}`;
    const onclick = (): void => showWalk(context, title, walkThrough(ticket, opinion, tried));
    const attributes = { type: 'button', class: 'link step-through', 'aria-label': `Step through ${title}`, onclick };
    return [
      h('div', 'case', h('h5', {}, title), h('button', attributes, 'Step through')),
      tried.checks.map((check) => checkView(context, check, onShow)),
    ];
  });
}

export function replayView(
  context: ViewContext,
  label: string,
  replay: ReplayResult,
  withChecks: boolean,
): HTMLElement {
  // The detail of a failed replay only puts its checks into words.
  const words = replay.outcome === 'fail' && replay.checks.length > 0 ? REPLAY_WORDS.fail : replayWords(replay);
  return stack(
    h('p', 'replay', icon(REPLAY_STATUS[replay.outcome]), h('span', {}, `${label}: ${words}`)),
    withChecks && replay.checks.map((check) => checkView(context, check)),
  );
}

/** A replay that fails with another value is news, though its outcome is the same. */
function repeats(opinion: Opinion, replay: ReplayResult): boolean {
  if (replay.outcome !== opinion.verdict) return false;
  return replay.outcome === 'pass' || decisiveCheck(replay)?.found === decisiveCheck(opinion)?.found;
}

function mainShot(context: ViewContext, ticket: TicketResult, opinion: Opinion): Shot | undefined {
  const judged = fileUrl(context, opinion.judged?.screenshot);
  if (judged) return { url: judged, caption: 'What the agent judged' };
  const check = decisiveCheck(opinion);
  if (check) return checkShot(context, check);
  const last = fileUrl(context, attemptOf(ticket, opinion.task)?.screenshots.at(-1));
  return last ? { url: last, caption: "The attempt's last screenshot" } : undefined;
}
