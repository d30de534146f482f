import type { JobRow } from './protocol.js';
import { shorten, type Status } from '../words.js';
import { href } from './address.js';
import { fill, h, localTime, refill, type Child } from './dom.js';
import { facts, icon, notice } from './parts.js';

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
  private shown: { jobs?: JobRow[]; jobId?: string | undefined; log?: string[] | undefined } = {};

  update(jobs: JobRow[], jobId: string | undefined, log: string[] | undefined): void {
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
    fill(this.detail, back, job ? jobView(job, log ?? []) : h('p', 'quiet', hint));
    if (following) this.pane.scrollTo(0, this.pane.scrollHeight);
  }
}

function groups(jobs: JobRow[], chosen: string | undefined): Child {
  const byParent = new Map<string | undefined, HTMLElement[]>();
  for (const job of jobs) {
    const rows = byParent.get(job.parent) ?? [];
    byParent.set(job.parent, rows);
    rows.push(jobRow(job, job.id === chosen));
  }
  return [...byParent].map(([parent, rows]) => {
    const name = parent ?? 'No parent';
    return h('div', { role: 'group', 'aria-label': name }, h('p', 'group', name), rows);
  });
}

function jobRow({ id, state, intent, startedAt }: JobRow, chosen: boolean): HTMLElement {
  return h(
    'a',
    { class: 'row', href: href({ view: 'jobs', job: id }), 'data-key': id, 'aria-current': chosen && 'true' },
    icon(STATUS_OF_STATE[state] ?? 'not-run'),
    h(
      'span',
      'row-text',
      h('span', 'row-title', h('span', 'id', id), ' ', shorten(intent, 120)),
      h('span', 'row-why', `${state} · ${localTime(startedAt)}`),
    ),
  );
}

function jobView({ id, state, intent, parent, startedAt, failureReason }: JobRow, log: string[]): Child {
  return [
    h('h2', {}, `Job ${id}`),
    facts(state, localTime(startedAt), parent && `Started by ${parent}`),
    h('p', 'note', intent),
    failureReason && notice('fail', failureReason),
    h('pre', 'lines', log.join('\n') || 'Nothing is logged yet.'),
  ];
}
