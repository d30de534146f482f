import { messageOf } from '../../errors.js';
import type { JobRow, LogLine, RunAnswer, RunList } from './protocol.js';
import type { Comparison } from '../compare.js';
import { compareView } from './compare-view.js';
import { currentAddress, href, type PageAddress } from './address.js';
import { get } from './api.js';
import { fill, h, refill } from './dom.js';
import { JobsView } from './jobs-view.js';
import { listenForKeys } from './keys.js';
import { announcer, notice } from './parts.js';
import { reviewActions } from './review.js';
import { runFacts } from './run-summary.js';
import { RunView } from './run-view.js';
import { runsView } from './runs-view.js';
import type { Actions, ViewContext } from './view-context.js';
import { topBar } from './top-bar.js';

const POLL_MS = 1000;

/** The page under `qa ui`: it asks the server for what the address names, again and again. */
export class LivePage {
  private readonly tabs = h('nav', { class: 'tabs', 'aria-label': 'Views' });
  private readonly facts = h('div');
  private readonly problem = h('div', { class: 'problem', role: 'alert' });
  private readonly runs = h('main', 'pane');
  private readonly compare = h('main', 'pane');
  private compared: [RunList, Comparison | undefined] | undefined;
  private readonly jobs = new JobsView();
  private main: HTMLElement = h('main');
  private open: { runId: string; view: RunView; actions: Actions; answer: RunAnswer | undefined } | undefined;
  private list: RunList | undefined;
  private tabState = '';
  private queue = Promise.resolve();

  async start(): Promise<void> {
    fill(document.body, topBar(true, this.tabs, this.facts), this.problem, this.main, announcer);
    listenForKeys(true, () => (this.main === this.open?.view.element ? this.open.view : undefined));
    window.addEventListener('hashchange', () => {
      const { run, view } = currentAddress();
      if (!view && run === this.open?.runId) this.open?.view.followLink();
      void this.refresh();
    });
    for (;;) {
      await this.refresh();
      await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    }
  }

  /** One at a time, so that an older answer never replaces a newer. */
  private refresh(): Promise<void> {
    this.queue = this.queue
      .then(() => this.load())
      .then(
        () => fill(this.problem),
        (error: unknown) => {
          if (this.problem.textContent !== messageOf(error)) fill(this.problem, notice('fail', messageOf(error)));
        },
      );
    return this.queue;
  }

  private async load(): Promise<void> {
    const list = await get<RunList>('runs');
    if (list !== this.list) refill(this.runs, runsView(list));
    this.list = list;
    const address = currentAddress();
    const latest = list.runs.find(({ command }) => command !== 'probe')?.runId;
    // A new run must not pull the page away from someone who is reviewing another.
    const runId = address.run ?? this.open?.runId ?? latest;
    const view = address.view ?? (runId ? 'tickets' : 'runs');
    // Every entry of the history names its run, so that Back leads to what was shown there.
    if (view === 'tickets' && !address.run) history.replaceState(null, '', href({ ...address, run: runId }));
    this.showTabs(view, runId, latest);
    if (view === 'jobs') await this.loadJobs(address.job);
    else if (view === 'compare') await this.loadComparison(list, { to: runId, ...address });
    else if (view === 'tickets' && runId) await this.loadRun(runId, list.reviewer);
    else this.display(this.runs);
  }

  /** Unless the address says otherwise, the run on show is compared with the one before it. */
  private async loadComparison(list: RunList, { from, to = '' }: PageAddress): Promise<void> {
    const runs = list.runs.filter(({ command }) => command !== 'probe');
    const others = runs.map(({ runId }) => runId).filter((runId) => runId !== to);
    const first = from ?? others.find((runId) => runId < to) ?? others.at(-1);
    const comparison = first ? await get<Comparison>('compare', `${first}/${to}`) : undefined;
    if (this.compared?.[0] !== list || this.compared[1] !== comparison)
      refill(this.compare, compareView(runs, comparison));
    this.compared = [list, comparison];
    this.display(this.compare);
  }

  private async loadJobs(jobId: string | undefined): Promise<void> {
    const jobs = await get<JobRow[]>('jobs');
    const log = jobs.some(({ id }) => id === jobId) ? await get<LogLine[]>('log', jobId) : undefined;
    this.jobs.update(jobs, jobId, log);
    this.display(this.jobs.element);
  }

  private async loadRun(runId: string, reviewer: string): Promise<void> {
    const answer = await get<RunAnswer>('run', runId);
    if (this.open?.runId !== runId) {
      const actions = reviewActions(runId, {
        reviewer,
        reload: () => {
          if (this.open) this.open.answer = undefined;
          return this.refresh();
        },
        moveOn: (ticket) => this.open?.view.moveOn(ticket),
      });
      this.open = { runId, actions, answer, view: new RunView(contextOf(answer, actions)) };
    } else if (this.open.answer !== answer) {
      this.open.answer = answer;
      this.open.view.update(contextOf(answer, this.open.actions));
    } else if (this.main === this.open.view.element) return;
    const isNew = this.main !== this.open.view.element;
    this.display(this.open.view.element);
    if (isNew) this.open.view.followLink();
    fill(this.facts, runFacts(answer.run));
  }

  private display(main: HTMLElement): void {
    if (main === this.main) return;
    this.main.replaceWith(main);
    this.main = main;
    // On a phone it is the window that scrolls, and it would keep the place of the last view.
    window.scrollTo(0, 0);
    fill(this.facts);
  }

  private showTabs(view: string, runId: string | undefined, latest: string | undefined): void {
    const state = [view, runId, latest].join();
    if (state === this.tabState) return;
    this.tabState = state;
    const tab = (name: string, link: string): HTMLElement =>
      h('a', { href: link, 'data-key': name, 'aria-current': name.toLowerCase() === view && 'page' }, name);
    refill(
      this.tabs,
      runId && tab('Tickets', href({ run: runId })),
      tab('Runs', href({ view: 'runs' })),
      runId && tab('Compare', href({ view: 'compare' })),
      tab('Jobs', href({ view: 'jobs' })),
      latest && runId && latest > runId && h('a', { class: 'newer', href: href({ run: latest }) }, 'Newer run'),
    );
  }
}

function contextOf({ run, state, history }: RunAnswer, actions: Actions): ViewContext {
  const killed = { ...run, state: 'stopped', stopReason: 'its process is gone.' } as const;
  return {
    run: state === 'interrupted' ? killed : run,
    history,
    live: true,
    actions: state === 'running' ? undefined : actions,
  };
}
