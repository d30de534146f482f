import type { Attempt, TicketResult } from '../../record/schema.js';
import {
  allowedLines,
  AUTHOR_WORDS,
  CAUSE_WORDS,
  count,
  duration,
  remediesFor,
  tokens,
  undoneWords,
} from '../words.js';
import { href } from './address.js';
import { h, type Child } from './dom.js';
import { facts, fold, list, notice, shellWord, snippet, stack, tag } from './parts.js';
import { fileUrl, type ViewContext } from './view-context.js';
import { enlarge } from './screenshot.js';

type Refusal = Attempt['refusals'][number];

/** What reached the app and what did not, over all attempts. */
export function writesView({ attempts }: TicketResult): Child {
  const writers = attempts.filter(({ writes }) => writes.length > 0);
  const refusals = attempts.flatMap((attempt) => attempt.refusals);
  const allowed = [...new Set(attempts.flatMap(allowedLines))];
  const distinct = [...new Map(refusals.map((one) => [`${one.method} ${one.url} ${one.rule}`, one])).values()];
  return [
    h('h3', 'section', 'Writes'),
    h(
      'div',
      'card stack',
      writers.length === 0 && h('p', 'quiet', 'No write was recorded.'),
      writers.map(writesOf),
      allowed.length > 0 && stack(h('p', {}, h('strong', {}, 'Sent as reads')), lines(allowed)),
      distinct.map(refusalView),
    ),
  ];
}

export function attemptsView(context: ViewContext, { attempts }: TicketResult): Child {
  const views = attempts.map((attempt, index) => attemptView(context, attempt, `attempt-${index}`));
  return views.length > 0 && [h('h3', 'section', 'Attempts'), h('div', 'card attempts', views)];
}

function writesOf(attempt: Attempt): HTMLElement {
  const lead = h('strong', {}, `${count(attempt.writes.length, 'write')} by ${attempt.task}. `);
  return stack(
    h('p', {}, lead, undoneWords(attempt)),
    lines(attempt.writes.map(({ method, url }) => `${method} ${url}`)),
  );
}

function refusalView(refusal: Refusal): HTMLElement {
  const { method, url, reason, harmless } = refusal;
  const remedies = remediesFor(refusal).map(({ advice, setting, lines }) =>
    stack(h('p', 'quiet', advice), snippet(lines, `the ${setting} rule`)),
  );
  const outcome = harmless ? tag('Dropped') : tag('Refused', 'blocked');
  return stack(
    h('p', {}, outcome, ' ', h('code', {}, `${method} ${url}`)),
    h('p', 'quiet', reason, harmless && ' (affects no verdict)'),
    remedies.length > 0 && h('div', 'pair', ...remedies),
  );
}

function attemptView(context: ViewContext, attempt: Attempt, key: string): HTMLElement {
  const { fault, steps, consoleErrors, networkErrors, jobId, finalUrl } = attempt;
  const trace = fileUrl(context, attempt.trace);
  const errors = consoleErrors.length + networkErrors.length;
  const title = h(
    'span',
    'attempt-title',
    h('strong', {}, AUTHOR_WORDS[attempt.kind]),
    h('span', 'quiet', [attempt.task, duration(attempt.seconds), tokens(attempt.usage)].join(' · ')),
    fault && tag('did not count', 'blocked'),
    errors > 0 && tag(count(errors, 'error'), 'fail'),
    trace && tag('trace'),
  );
  const part = (name: string, ...content: Child[]): HTMLElement => stack(h('h4', {}, name), content);
  return fold(
    key,
    title,
    fault !== undefined,
    stack(
      fault && notice('blocked', h('strong', {}, `${CAUSE_WORDS[fault.cause]}. `), fault.message),
      attempt.summary && h('p', 'note', attempt.summary),
      facts(
        finalUrl && ['Ended at ', h('code', {}, finalUrl)],
        jobId &&
          (context.live ? h('a', { href: href({ view: 'jobs', job: jobId }) }, `Log of job ${jobId}`) : `Job ${jobId}`),
      ),
      steps.length > 0 && part('Steps', list('ol', 'steps', steps)),
      consoleErrors.length > 0 && part('Console errors', lines(consoleErrors)),
      networkErrors.length > 0 && part('Network errors', lines(networkErrors)),
      attempt.screenshots.length > 0 &&
        part('Screenshots', facts(...attempt.screenshots.map((file) => shotLink(context, file)))),
      trace &&
        part(
          'Trace',
          h('p', {}, h('a', { href: trace, download: true }, 'Download the trace'), ", or from the project's folder:"),
          snippet(`npx playwright show-trace ${shellWord(attempt.trace ?? '')}`, 'the trace command'),
        ),
    ),
  );
}

function shotLink(context: ViewContext, file: string): Child {
  const url = fileUrl(context, file);
  const caption = file.slice(file.lastIndexOf('/') + 1);
  return url && h('button', { type: 'button', class: 'link', onclick: () => enlarge({ url, caption }) }, caption);
}

function lines(texts: string[]): HTMLElement {
  return h('pre', 'lines', texts.join('\n'));
}
