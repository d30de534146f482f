import type { CriterionResult, Decision, Proof, TicketResult } from '../../record/schema.js';
import { bugReport } from '../evidence.js';
import { doubtsOf, isOpen } from '../triage.js';
import { CAUSE_WORDS, decisionWords, PROOF_WORDS, STATUS_WORDS } from '../words.js';
import { h, localTime, type Child } from './dom.js';
import { opinionView, replayView } from './opinion-view.js';
import { button, copy, icon, notice, shellWord, snippet, tag } from './parts.js';
import type { Scene } from './scene.js';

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
  scene: Scene,
  ticket: TicketResult,
  criterion: CriterionResult,
  open: boolean,
): HTMLElement {
  const number = ticket.criteria.indexOf(criterion) + 1;
  const { verdict, proof, previous, opinions } = criterion;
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
        doubtsOf(criterion).map((doubt) => tag(doubt, 'blocked')),
        tag(PROOF_LABELS[proof], proof === 'human' ? 'human' : ''),
      ),
    ),
    h(
      'div',
      'stack body',
      criterion.decisions.map((decision) => notice('human', said(decision))),
      reasoning(criterion),
      history(criterion),
      criterion.rechecks.map((recheck, index, all) =>
        replayView(scene, `Re-check, ${localTime(recheck.at)}`, recheck, index === all.length - 1),
      ),
      opinions.length > 0 &&
        h(
          'div',
          'opinions',
          opinions.map((opinion, index) => opinionView(scene, ticket, opinion, `${key}-${index}`)),
        ),
    ),
    footer(scene, ticket, criterion, number),
  );
}

function said(decision: Decision): string {
  return decisionWords(decision, localTime(decision.at));
}

function reasoning({ machine, verdict, proof, reason, cause, surprises }: CriterionResult): HTMLElement {
  const lead = machine ? `The machine said ${machine.verdict}.` : `${STATUS_WORDS[verdict]}.`;
  return h(
    'div',
    {},
    h('p', {}, h('strong', {}, cause ? `${lead} ${CAUSE_WORDS[cause]}.` : lead), ' ', reason),
    h(
      'p',
      'quiet',
      verdict === 'disputed' ? 'The evidence disagrees, so a person decides.' : PROOF_WORDS[machine?.proof ?? proof],
    ),
    surprises.length > 0 && h('p', 'quiet', `Why a second look was called for: ${surprises.join('; ')}`),
  );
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

function footer(scene: Scene, ticket: TicketResult, criterion: CriterionResult, number: number): HTMLElement {
  const { run, actions, live } = scene;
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
  recheck.disabled = busy;
  const primary = isOpen(criterion);
  const buttons = [
    !disputed && button(`Confirm ${criterion.verdict}`, () => actions.confirm(ticket, number), { key: 'c', primary }),
    button(disputed ? 'Settle' : 'Overturn', () => actions.overturn(ticket, number), { key: 'o', primary: disputed }),
    recheck,
    report,
  ];
  return h('div', 'actions', buttons);
}
