import { cached } from '../../cached.js';
import type { JobRow, LogLine } from './protocol.js';
import { shorten, type Status } from '../words.js';
import { href } from './address.js';
import { fill, h, localTime, refill, type Child } from './dom.js';
import { facts, icon, notice, pill, rowText } from './parts.js';

const STATUS_OF_STATE: Record<string, Status> = { done: 'pass', failed: 'fail', stopped: 'blocked' };

/** The supervisor's jobs by parent, beside the log of the chosen one. */
export class JobsView {
  private readonly rows = h('nav', { class: 'rows', 'aria-label': 'Jobs' });
  private readonly detail = h('article', 'detail stack');
  private readonly pane = h('section', { class: 'pane', 'aria-label': 'Job', tabindex: '0' }, this.detail);
  readonly element = h(
    'main',
    'split',
    h('div', 'side', h('div', 'summary', h('h1', {}, 'Jobs')), this.rows),
    this.pane,
  );
  private shown: { jobs?: JobRow[]; jobId?: string | undefined; log?: LogLine[] | undefined } = {};

  update(jobs: JobRow[], jobId: string | undefined, log: LogLine[] | undefined): void {
    const before = this.shown;
    if (before.jobs === jobs && before.jobId === jobId && before.log === log) return;
    this.shown = { jobs, jobId, log };
    this.element.classList.toggle('chosen', jobId !== undefined);
    refill(this.rows, jobs.length > 0 ? groups(jobs, jobId) : h('p', 'empty', 'No job yet.'));
    const { scrollTop, scrollHeight, clientHeight } = this.pane;
    const following = before.jobId === jobId && scrollTop > 0 && scrollHeight - scrollTop - clientHeight < 40;
    const job = jobs.find(({ id }) => id === jobId);
    const hint = jobId ? `There is no job ${jobId} on this machine.` : 'Choose a job to see its log.';
    const back = h('a', { class: 'back', href: href({ view: 'jobs' }) }, '← All jobs');
    (before.jobId === jobId ? refill : fill)(this.detail, back, job ? jobView(job, log ?? []) : h('p', 'quiet', hint));
    if (following) this.pane.scrollTo(0, this.pane.scrollHeight);
  }
}

function groups(jobs: JobRow[], chosen: string | undefined): Child {
  const byParent = new Map<string | undefined, HTMLElement[]>();
  for (const job of jobs) cached(byParent, job.parent, () => []).push(jobRow(job, job.id === chosen));
  return [...byParent].map(([parent, rows]) => {
    const name = parent ?? 'No parent';
    return h('div', { role: 'group', 'aria-label': name }, h('p', 'group', name), rows);
  });
}

function jobRow({ id, state, intent, startedAt, ticket }: JobRow, chosen: boolean): HTMLElement {
  const details = [state, ticket && `verdict: ${ticket.verdict}`, localTime(startedAt)].filter(Boolean).join(' · ');
  return h(
    'a',
    { class: 'row', href: href({ view: 'jobs', job: id }), 'data-key': id, 'aria-current': chosen && 'true' },
    // A job that ended well may have found a fail, so its ticket's verdict comes first.
    icon(state === 'done' && ticket ? ticket.verdict : (STATUS_OF_STATE[state] ?? 'not-run')),
    rowText(id, shorten(intent, 120), details),
  );
}

function jobView({ id, state, intent, parent, startedAt, failureReason, ticket }: JobRow, log: LogLine[]): Child {
  return [
    h('h2', {}, `Job ${id}`),
    facts(state, localTime(startedAt), parent && `Started by ${parent}`),
    h('p', 'note', intent),
    ticket &&
      h(
        'p',
        'eyebrow',
        pill(ticket.verdict),
        h('a', { href: href({ run: ticket.runId, ticket: ticket.id }) }, `The evidence for ${ticket.id}`),
      ),
    failureReason && notice('fail', failureReason),
    (log[0]?.at ?? 0) > 0 &&
      h(
        'p',
        'quiet',
        'For earlier entries: ',
        h('code', {}, `qa agent logs ${id} --pretty --tail ${log.at(-1)!.at + 1}`),
      ),
    h('div', 'lines log', log.length > 0 ? log.map(logLine) : 'Nothing is logged yet.'),
  ];
}

function logLine({ at, label, text, bad, full }: LogLine): HTMLElement {
  const line = [
    h('span', 'quiet', label === 'output' ? '' : label),
    h('code', label === 'output' ? 'output' : '', text),
  ];
  const tone = bad ? 'bad' : '';
  if (!full) return h('div', `entry ${tone}`, line);
  return h('details', { 'data-key': `entry-${at}` }, h('summary', `entry ${tone}`, line), h('pre', {}, full));
}
