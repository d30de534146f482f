import { type Comparison, type Difference, groupsOf, sameWords, type Side } from '../compare.js';
import { href } from './address.js';
import { h, localTime, type Child } from './dom.js';
import { notice, pill } from './parts.js';
import type { RunSummary } from './protocol.js';

export function compareView(runs: RunSummary[], comparison: Comparison | undefined): Child {
  return h(
    'div',
    'detail stack',
    h('h1', {}, 'Compare two runs'),
    comparison ? comparisonView(runs, comparison) : h('p', 'quiet', 'There is only one run so far.'),
  );
}

function comparisonView(runs: RunSummary[], comparison: Comparison): Child {
  const { before, after } = comparison;
  const chosen = { from: before.runId, to: after.runId };
  const picker = (label: string, side: keyof typeof chosen): HTMLElement => {
    const onchange = (): void => void (location.hash = href({ view: 'compare', ...chosen, [side]: select.value }));
    const options = runs.map(({ runId, startedAt, headline }) =>
      h(
        'option',
        { value: runId, selected: runId === chosen[side] },
        `${localTime(startedAt)}: ${headline} (${runId})`,
      ),
    );
    const select = h('select', { 'data-key': side, onchange }, options);
    return h('label', 'field', label, select);
  };
  return [
    h('div', 'pair', picker('First run', 'from'), picker('Second run', 'to')),
    before.baseUrl !== after.baseUrl && notice('blocked', `They tested ${before.baseUrl} and ${after.baseUrl}.`),
    groupsOf(comparison).map(([words, group]) => [
      h('h2', 'section group-title', `${words} (${group.length})`),
      group.map((difference) => differenceView(comparison, difference)),
    ]),
    h('p', 'quiet section', sameWords(comparison)),
  ];
}

function differenceView(runs: Comparison, { ticket, title, text, before, after }: Difference): HTMLElement {
  const side = (run: string, label: string, one: Side | undefined): HTMLElement =>
    h(
      'p',
      'compared',
      one
        ? [h('a', { href: href({ run, ticket, criterion: String(one.number) }) }, label), pill(one.verdict), one.why]
        : h('span', 'quiet', `${label}: no result`),
    );
  return h(
    'div',
    'card stack',
    h('div', {}, h('p', 'quiet', h('span', 'id', ticket), ' ', title), h('strong', {}, text)),
    h('div', 'pair', side(runs.before.runId, 'First run', before), side(runs.after.runId, 'Second run', after)),
  );
}
