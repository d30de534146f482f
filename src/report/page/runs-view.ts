import type { RunList, RunSummary } from './protocol.js';
import { count } from '../words.js';
import { href } from './address.js';
import { h, localTime, type Child } from './dom.js';
import { bar, facts, notice, tag } from './parts.js';

export function runsView({ runs, unreadable }: RunList): Child {
  return h(
    'div',
    'detail stack',
    h('h1', {}, 'Runs'),
    runs.length === 0 &&
      h('p', 'quiet', 'No run yet. Start one with ', h('code', {}, 'qa fanout'), ' and it appears here.'),
    runs.map(runRow),
    unreadable.map(({ error }) => notice('blocked', error)),
  );
}

function runRow({ runId, command, state, startedAt, baseUrl, headline, counts, open }: RunSummary): HTMLElement {
  return h(
    'a',
    { class: 'card run-row', href: href({ run: runId }), 'data-key': runId },
    h(
      'div',
      {},
      h(
        'p',
        'eyebrow',
        h('strong', {}, headline),
        state !== 'finished' && tag(state, state === 'running' ? 'human' : 'blocked'),
        open > 0 && tag(count(open, 'open verdict')),
      ),
      facts(localTime(startedAt), `qa ${command}`, baseUrl, runId),
    ),
    bar(counts),
  );
}
