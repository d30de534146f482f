import type { Run } from '../../record/schema.js';
import { leftBehindIn } from '../left-behind.js';
import {
  asidesOf,
  countedEntries,
  countOpen,
  hasChanged,
  headline,
  tally,
  troublesOf,
  type TicketRow,
} from '../triage.js';
import { count, duration, tokens } from '../words.js';
import { h, localTime, type Child } from './dom.js';
import { bar, facts, fold, list, notice } from './parts.js';
import type { ViewContext } from './view-context.js';

export function runSummary({ run, live }: ViewContext, entries: TicketRow[]): Child {
  const open = countOpen(run);
  const running = live ? 'Running. This page follows it.' : 'The run had not ended when this page was written.';
  const left = leftBehindIn(run);
  return [
    h('h1', {}, headline(run)),
    bar(tally(countedEntries(run, entries))),
    h(
      'p',
      'quiet',
      open > 0 && `${count(open, 'verdict waits', 'verdicts wait')} for a person. `,
      [...asidesOf(run), changes(run)].join(' '),
    ),
    run.state === 'running' && notice('human', running),
    troublesOf(run).map((trouble) => notice('fail', trouble)),
    run.warnings.map((warning) => notice('blocked', warning)),
    left.length > 0 &&
      fold('left-behind', `Left in the app by ${count(left.length, 'attempt')}`, false, list('ul', '', left)),
  ];
}

export function runFacts(run: Run): HTMLElement {
  const seconds = run.finishedAt && (Date.parse(run.finishedAt) - Date.parse(run.startedAt)) / 1000;
  return facts(
    h('strong', {}, run.baseUrl),
    h('span', { title: `Run ${run.runId}` }, localTime(run.startedAt)),
    typeof seconds === 'number' && duration(seconds),
    run.shard && `Shard ${run.shard.index} of ${run.shard.count}`,
    run.usage.input > 0 && `${run.model} (${run.effort})`,
    tokens(run.usage),
  );
}

function changes({ tickets }: Run): string {
  if (!tickets.some(({ previous }) => previous)) return '';
  const changed = tickets.filter(hasChanged);
  const turnedTo = (verdict: string): number =>
    changed.filter((ticket) => ticket.verdict === verdict && ticket.previous?.verdict !== verdict).length;
  const [broken, mended] = [turnedTo('fail'), turnedTo('pass')];
  const parts: [number, string][] = [
    [broken, 'newly failing'],
    [mended, 'now passing'],
    [changed.length - broken - mended, broken + mended > 0 ? 'otherwise changed' : 'changed'],
    [tickets.filter(({ previous }) => !previous).length, 'new'],
  ];
  const said = parts.filter(([number]) => number > 0).map((part) => part.join(' '));
  return said.length > 0 ? `Since the last run: ${said.join(', ')}.` : 'No verdict changed since the last run.';
}
