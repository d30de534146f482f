import type { CheckResult } from '../../record/schema.js';
import { OUTCOME_WORDS, type Status } from '../words.js';
import { h } from './dom.js';
import { icon } from './parts.js';
import { enlarge, type Shot } from './screenshot.js';
import { fileUrl, type ViewContext } from './view-context.js';

const CHECK_STATUS: Record<CheckResult['outcome'], Status> = { held: 'pass', failed: 'fail', unknown: 'blocked' };

export function checkIcon({ withdrawn, outcome }: CheckResult): HTMLElement {
  return withdrawn === undefined ? icon(CHECK_STATUS[outcome], OUTCOME_WORDS[outcome]) : icon('not-run', 'Withdrawn');
}

/** Expected beside found. `onShow` is the picture that is already beside it. */
export function checkView(context: ViewContext, check: CheckResult, onShow?: Shot): HTMLElement {
  const withdrawn = check.withdrawn !== undefined;
  const shot = checkShot(context, check);
  const isOnShow = shot?.url === onShow?.url && shot?.mark === onShow?.mark;
  const value = (label: string, text: string): HTMLElement =>
    h('div', label.toLowerCase(), h('dt', {}, label), h('dd', {}, text || h('i', {}, 'empty')));
  return h(
    'div',
    `check ${withdrawn ? 'not-run' : CHECK_STATUS[check.outcome]}`,
    h(
      'p',
      {},
      checkIcon(check),
      h('span', {}, check.description),
      shot && !isOnShow && h('button', { type: 'button', class: 'link', onclick: () => enlarge(shot) }, 'Screenshot'),
    ),
    h('dl', {}, value('Expected', check.expected), value('Found', check.found)),
    !withdrawn && check.where && h('p', 'aside note', `Where: ${check.where}`),
    withdrawn && h('p', 'aside', `Withdrawn by the agent: ${check.withdrawn}`),
    !withdrawn &&
      check.outcome !== 'held' &&
      check.url &&
      h('p', 'aside note', [`At ${check.url}`, ...(check.errors ?? []).slice(0, 5)].join('\n')),
  );
}

export function checkShot(context: ViewContext, check: CheckResult): Shot | undefined {
  const { screenshot, description, mark, otherMark, outcome } = check;
  const url = fileUrl(context, screenshot);
  return url ? { url, caption: description, mark, otherMark, outcome } : undefined;
}
