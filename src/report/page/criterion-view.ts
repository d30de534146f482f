import type { CriterionResult, Decision, Proof, TicketResult } from '../../record/schema.js';
import { bugReport } from '../bug-report.js';
import { leadingOpinion } from '../evidence.js';
import { canAccept } from '../new-values.js';
import { doubtsOf, isOpen, isPartlyTried } from '../triage.js';
import { CAUSE_WORDS, caveatsOf, count, decisionWords, PROOF_WORDS, recheckLabel, STATUS_WORDS } from '../words.js';
import { h, localTime, type Child } from './dom.js';
import { historyView } from './history-view.js';
import { opinionView, replayView } from './opinion-view.js';
import { button, copy, fold, icon, notice, shellWord, snippet, stack, tag } from './parts.js';
import type { Actions, ViewContext } from './view-context.js';

const PROOF_LABELS: Record<Proof, string> = {
  replayed: 'Replayed',
  checked: 'Checked once',
  judged: 'Opinion only',
  human: 'Decided by a person',
  none: 'No proof',
};

export function wantsALook(criterion: CriterionResult): boolean {
  return criterion.verdict !== 'pass' || isOpen(criterion) || criterion.decisions.length > 0;
}

export function criterionView(
  context: ViewContext,
  ticket: TicketResult,
  criterion: CriterionResult,
  open: boolean,
): HTMLElement {
  const number = ticket.criteria.indexOf(criterion) + 1;
  const { verdict, proof, previous } = criterion;
  const key = `criterion-${number}`;
  return h(
    'details',
    { class: `criterion ${verdict}`, open, 'data-key': key, 'data-criterion': String(number) },
    h(
      'summary',
      { 'data-key': `${key}-head` },
      icon(verdict, STATUS_WORDS[verdict]),
      h('h3', {}, h('span', 'number', `${number}. `), criterion.text),
      h(
        'span',
        'tags',
        previous && previous.verdict !== verdict && tag(`was ${previous.verdict}`),
        isPartlyTried(criterion) && tag('partly tried'),
        doubtsOf(criterion).map((doubt) => tag(doubt, 'blocked')),
        h('span', { class: proof === 'human' ? 'tag human' : 'tag', title: PROOF_WORDS[proof] }, PROOF_LABELS[proof]),
      ),
    ),
    h(
      'div',
      'stack body',
      criterion.decisions.map((decision) => notice('human', said(decision))),
      criterion.retired && h('p', 'quiet', 'Its recorded cases are retired. Changing the verdict back restores them.'),
      criterion.quarantine && notice('human', h('strong', {}, 'Quarantined: '), criterion.quarantine),
      reasoning(criterion),
      history(criterion),
      criterion.rechecks.map((recheck, index, all) =>
        replayView(context, recheckLabel(recheck, localTime(recheck.at)), recheck, index === all.length - 1),
      ),
      opinionsView(context, ticket, criterion, key),
      historyView(context, ticket, number),
    ),
    footer(context, ticket, criterion, number),
  );
}

function said(decision: Decision): string {
  return decisionWords(decision, localTime(decision.at));
}

function reasoning({ machine, verdict, proof, reason, cause }: CriterionResult): HTMLElement {
  const lead = machine ? `The machine said ${machine.verdict}.` : `${STATUS_WORDS[verdict]}.`;
  const basis = machine?.proof ?? proof;
  return h(
    'div',
    {},
    h('p', {}, h('strong', {}, cause ? `${lead} ${CAUSE_WORDS[cause]}.` : lead), ' ', reason),
    verdict === 'disputed' && h('p', 'quiet', 'The evidence disagrees, so a person decides.'),
    (basis === 'checked' || basis === 'judged') && h('p', 'quiet', PROOF_WORDS[basis]),
  );
}

/** Opinions that differ stand side by side. One that only agrees is folded away, which leaves the first more room. */
function opinionsView(context: ViewContext, ticket: TicketResult, criterion: CriterionResult, key: string): Child {
  const { opinions, surprises, machine } = criterion;
  const views = opinions.map((opinion, index) => opinionView(context, ticket, opinion, `${key}-${index}`));
  const why = surprises.length > 0 && h('p', 'quiet', `Why a second look was called for: ${surprises.join('; ')}`);
  const { verdict } = machine ?? criterion;
  const agreed = opinions.every((opinion) => opinion.verdict === verdict && caveatsOf(opinion).length === 0);
  if (!agreed || opinions.length < 2) return [why, views.length > 0 && h('div', 'opinions', views)];
  const title = `${count(opinions.length - 1, 'more opinion says', 'more opinions say')} ${verdict} too`;
  const lead = views.splice(opinions.indexOf(leadingOpinion(criterion)!), 1);
  return [lead, fold(`${key}-more`, title, false, stack(why, views))];
}

function history({ previous, expectationChanged: changed }: CriterionResult): Child {
  return [
    previous?.decision &&
      notice('human', h('strong', {}, 'In an earlier run, and not carried over: '), said(previous.decision)),
    changed &&
      notice(
        'blocked',
        h('strong', {}, 'What is expected has changed since the recording.'),
        h('p', {}, `Before: ${changed.before.join('; ')}`),
        h('p', {}, `Now: ${changed.after.join('; ')}`),
      ),
  ];
}

function footer(context: ViewContext, ticket: TicketResult, criterion: CriterionResult, number: number): HTMLElement {
  const { run, actions, live } = context;
  const decidable = run.tickets.includes(ticket);
  const report = button('Copy bug report', () => copy(bugReport(run, ticket, criterion), 'the bug report'), {
    key: 'b',
  });
  if (!actions || !decidable) {
    const command = `qa review ${shellWord(ticket.id)} --criterion ${number} --run ${shellWord(run.runId)}`;
    const how = live
      ? h('span', 'quiet', 'Decisions wait until the run has ended.')
      : snippet(command, 'the review command');
    return h('div', 'actions', report, decidable && how);
  }
  const disputed = criterion.verdict === 'disputed';
  const busy = actions.isRechecking(ticket);
  const recheck = button(busy ? 'Re-checking…' : 'Re-check', () => actions.recheck(ticket), { key: 'r' });
  // Not `disabled`, which would take the focus away.
  recheck.ariaDisabled = String(busy);
  const ask = (action: Parameters<Actions['decide']>[0]) => () => actions.decide(action, ticket, number);
  const primary = isOpen(criterion);
  const buttons = [
    canAccept(criterion) && button('Accept the new value', ask('accept'), { primary }),
    !disputed && button(`Confirm ${criterion.verdict}`, ask('confirm'), { key: 'c', primary }),
    button(disputed ? 'Settle' : 'Overturn', ask('overturn'), { key: 'o', primary: disputed }),
    recheck,
    report,
  ];
  for (const [index, one] of buttons.entries()) if (one) one.dataset.key = `action-${number}-${index}`;
  return h('div', 'actions', buttons);
}
