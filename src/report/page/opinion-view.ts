import type { CheckResult, Opinion, ReplayResult, TicketResult } from '../../record/schema.js';
import { titleBefore, decisiveCheck, stepsTo } from '../evidence.js';
import { AUTHOR_WORDS, caveatsOf, count, OUTCOME_WORDS, REPLAY_WORDS, replayWords, type Status } from '../words.js';
import { h } from './dom.js';
import { fold, icon, notice, pill } from './parts.js';
import { fileUrl, type ViewContext } from './view-context.js';
import { enlarge, preview, type Shot } from './screenshot.js';

const CHECK_STATUS: Record<CheckResult['outcome'], Status> = { held: 'pass', failed: 'fail', unknown: 'blocked' };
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
    h(
      'div',
      'evidence',
      h(
        'div',
        'stack',
        opinion.note && h('p', 'note', opinion.note),
        caveatsOf(opinion).map((caveat) => notice('blocked', caveat)),
        opinion.checks.flatMap((check) => {
          const title = titleBefore(opinion, check);
          return [...(title ? [h('li', 'case', title)] : []), checkView(context, check, shot)];
        }),
        opinion.replays.map((replay) => replayView(context, 'Replay', replay, !repeats(opinion, replay))),
        steps.length > 0 &&
          fold(
            `${key}-steps`,
            `${count(steps.length, 'step')} to get here`,
            opinion.verdict !== 'pass' && steps.length <= 6,
            stepList(steps),
          ),
      ),
      shot && preview(shot),
    ),
  );
}

export function replayView(
  context: ViewContext,
  label: string,
  replay: ReplayResult,
  withChecks: boolean,
): HTMLElement {
  // The detail of a failed replay only puts its checks into words.
  const words = replay.outcome === 'fail' && replay.checks.length > 0 ? REPLAY_WORDS.fail : replayWords(replay);
  return h(
    'div',
    'stack',
    h('p', 'replay', icon(REPLAY_STATUS[replay.outcome]), h('span', {}, `${label}: ${words}`)),
    withChecks && replay.checks.map((check) => checkView(context, check)),
  );
}

export function stepList(steps: string[]): HTMLElement {
  return h(
    'ol',
    'steps',
    steps.map((step) => h('li', {}, step)),
  );
}

/** A replay that fails with another value is news, though its outcome is the same. */
function repeats(opinion: Opinion, replay: ReplayResult): boolean {
  if (replay.outcome !== opinion.verdict) return false;
  return replay.outcome === 'pass' || decisiveCheck(replay)?.found === decisiveCheck(opinion)?.found;
}

function checkView(context: ViewContext, check: CheckResult, onShow?: Shot): HTMLElement {
  const withdrawn = check.withdrawn !== undefined;
  const status = withdrawn ? 'not-run' : CHECK_STATUS[check.outcome];
  const shot = checkShot(context, check);
  const value = (label: string, text: string): HTMLElement =>
    h('div', label.toLowerCase(), h('dt', {}, label), h('dd', {}, text || h('i', {}, 'empty')));
  return h(
    'div',
    `check ${status}`,
    h(
      'p',
      {},
      icon(status, withdrawn ? 'Withdrawn' : OUTCOME_WORDS[check.outcome]),
      h('span', {}, check.description),
      shot &&
        shot.url !== onShow?.url &&
        h('button', { type: 'button', class: 'link', onclick: () => enlarge(shot) }, 'Screenshot'),
    ),
    h('dl', {}, value('Expected', check.expected), value('Found', check.found)),
    withdrawn && h('p', 'withdrawn', `Withdrawn by the agent: ${check.withdrawn}`),
  );
}

function checkShot(context: ViewContext, { screenshot, description, mark, outcome }: CheckResult): Shot | undefined {
  const url = fileUrl(context, screenshot);
  return url ? { url, caption: description, mark, outcome } : undefined;
}

function mainShot(context: ViewContext, ticket: TicketResult, opinion: Opinion): Shot | undefined {
  const judged = fileUrl(context, opinion.judged?.screenshot);
  if (judged) return { url: judged, caption: 'What the agent judged' };
  const check = decisiveCheck(opinion);
  if (check) return checkShot(context, check);
  const last = fileUrl(context, ticket.attempts.find(({ task }) => task === opinion.task)?.screenshots.at(-1));
  return last ? { url: last, caption: "The attempt's last screenshot" } : undefined;
}
