import type { Dialog, Page, Response } from 'playwright';
import type { Guarded, BrowserEvent } from '../../browser/guarded.js';
import { callOf } from '../../browser/chromium/target-session.js';
import { watchActivity } from '../in-page/activity.js';
import { PAGE_BINDING } from '../../browser/page-script.js';
import { reportDenials } from '../../browser/permissions.js';
import { SessionClipboard } from './clipboard.js';
import { StepWatch } from './step-watch.js';
import { Patience } from './patience.js';
import { PAGE_SCRIPT } from '../in-page/script.js';
import type { TextReport } from '../in-page/watch.js';
import { asVariables } from '../rules/remembered.js';
import type { Reading } from '../rules/source.js';
import type { Step } from '../steps/schema.js';

import { filledTarget } from '../locators/quotes.js';
import { fillIn, mapTexts, spellingsOfToday, type Variables } from '../text/variables.js';
import type { Users } from '../../browser/several-users.js';
import type { Mailbox } from '../../mail/mailbox.js';

/** What a session needs of its browser context. An exported spec supplies one that guards nothing. */
export type Host = Pick<
  Guarded,
  'context' | 'log' | 'requests' | 'lost' | 'act' | 'withoutWrites' | 'settle' | 'internalPage' | 'isInternal'
> & {
  site: { baseUrl: string; origins: string[] };
  users?: Users;
};

export interface PageSessionOptions {
  checkMs: number;
  variables: Variables;
  redactor: { redact(text: string): string };
  mailbox?: Mailbox;
  /** Ends the waits of checks, when the run is stopped. */
  signal?: AbortSignal;
}

export type TransientText = TextReport & { page: Page };

/** Where the context's log stood when the session began, when its page was opened, at its last step, and now. */
export interface Marks {
  start: number;
  page: number;
  step: number;
  now: number;
}

interface Moment {
  time: number;
  logIndex: number;
}

/** Steps after which a check is still about the action before them. */
export function isPassive(action: Step['action']): boolean {
  return ['wait', 'hover', 'resize', 'media', 'tab', 'read'].includes(action);
}

const HUNG_MS = 20_000;

/** The tabs of one context and what has happened in them: all that steps and checks need. */
export class PageSession {
  /** An open confirm or prompt, which blocks its page. */
  dialog: Dialog | undefined;
  readonly dialogs: { type: string; text: string; time: number }[] = [];
  readonly transients = new Map<string, TransientText>();
  /** The app's answers to the writes of the latest step. */
  readonly answers: Response[] = [];
  /** Grows as steps reveal ids that the server generated. */
  readonly variables: Variables;
  /** What `qa_read` has read. Unlike a variable's value, a text that happens to be the same never stands for one. */
  readonly remembered = new Map<string, Reading>();
  /** What steps have typed into fields. */
  readonly typed = new Set<string>();
  readonly patience: Patience;
  readonly clipboard = new SessionClipboard();
  readonly watch: StepWatch = new StepWatch(this);
  /** The point of the present case is that nothing changes, which is also true of a page that has yet to. */
  expectsNoChange = false;
  /** When the latest step began. */
  began: Moment;
  /** When the latest step that acted on the page, or turned to another user's, was over. */
  steppedAt = 0;
  #acted: Moment;
  #marks: Omit<Marks, 'now'>;
  #urlBefore = '';
  readonly #loaded = new WeakMap<Page, Moment>();
  readonly #start: Moment;
  readonly #onDialog = new Set<() => void>();

  constructor(
    readonly host: Host,
    /** The current tab. A popup becomes it only through a `tab` step. */
    public page: Page,
    readonly options: PageSessionOptions,
  ) {
    const baseUrl = host.site.baseUrl.replace(/\/+$/, '');
    const { origin } = new URL(baseUrl);
    const others = host.site.origins
      .filter((one) => one !== origin)
      .map((one, at) => [`origin${at + 2}`, one] as const);
    const { variables } = options;
    this.variables = {
      baseUrl,
      origin,
      ...Object.fromEntries(others),
      ...variables,
      ...spellingsOfToday(variables.today),
    };

    this.patience = new Patience(options.checkMs);
    this.began = this.#acted = this.#start = this.#now();
    this.#marks = { start: host.log.length, page: host.log.length, step: host.log.length };
  }

  get marks(): Marks {
    return { ...this.#marks, now: this.host.log.length };
  }

  /** Starts to watch the current user's context. Call it before the first `goto` there. */
  async attach(): Promise<void> {
    const { context } = this.host;
    this.patience.follow(context);
    const opened = new WeakMap<Page, number>();
    let count = 0;
    const follow = (page: Page): void => {
      opened.set(page, count++);
      let asked = 0;
      page.on('request', (request) => {
        if (request.isNavigationRequest() && request.frame() === page.mainFrame()) asked = Date.now();
      });
      page.on('domcontentloaded', () => {
        this.#loaded.set(page, this.began);

        // A message that was on show when its page went away has ended too.
        for (const one of this.transients.values()) {
          if (one.page !== page || one.from >= asked || one.until !== undefined) continue;
          // One that was there before this step is no news.
          Object.assign(one, { until: asked, isPart: false, notice: one.notice && one.from >= this.began.time });
        }
      });
      page.on('close', () => {
        // The next tab takes its place, as in Playwright MCP.
        const tabs = this.tabs();
        if (this.page === page)
          this.page = tabs.find((tab) => opened.get(tab)! > opened.get(page)!) ?? tabs.at(-1) ?? page;
        if (this.dialog?.page() === page) this.dialog = undefined;
      });
    };
    context.pages().forEach(follow);
    context.on('page', follow);
    context.on('response', (response) => {
      const isOwn = this.host.site.origins.includes(new URL(response.url()).origin);
      if (isOwn && response.request().method() !== 'GET') this.answers.push(response);
    });
    context.on('dialog', (dialog) => this.#meet(dialog));
    context.on('dialogclosed', (dialog) => {
      if (this.dialog === dialog) this.dialog = undefined;
    });
    await Promise.all([
      context.exposeBinding('__qaReport', ({ page }, reports: TextReport[]) => {
        if (!this.host.isInternal(page) && Array.isArray(reports)) for (const one of reports) this.#note(one, page);
      }),
      context.addInitScript(`${callOf(watchActivity)};${PAGE_SCRIPT}`),
      context.addInitScript(callOf(reportDenials, PAGE_BINDING)),
      this.clipboard.attach(context),
      this.watch.attach(context),
      ...this.page.frames().map((frame) => frame.evaluate(PAGE_SCRIPT)),
    ]);
  }

  tabs(): Page[] {
    return this.host.context.pages().filter((page) => !this.host.isInternal(page));
  }

  /** Call before each step is performed. */
  beginStep(): void {
    this.began = this.#now();
    this.#urlBefore = this.page.url();
    this.answers.length = 0;
  }

  /** Call once a step has succeeded: unless it only looked or waited, checks are now about it. */
  endStep(action: Step['action']): void {
    this.patience.restart();
    if (!isPassive(action)) this.steppedAt = Date.now();
    if (!isPassive(action) && action !== 'dialog') this.#acted = this.began;
    // An answer to a dialog or a file chooser completes the step that opened it.
    if (!['dialog', 'upload', 'wait'].includes(action)) this.#marks.step = this.began.logIndex;
    if (action === 'goto' || this.page.url() !== this.#urlBefore) this.#marks.page = this.#marks.step;
  }

  /** The start of the last action, or of the step that loaded the present document. */
  since(reach: 'now' | 'action' | 'load'): Moment {
    if (reach !== 'load') return this.#acted;
    const loaded = this.#loaded.get(this.page) ?? this.#start;
    return loaded.time < this.#acted.time ? loaded : this.#acted;
  }

  events(reach: 'now' | 'action' | 'load'): BrowserEvent[] {
    return this.host.log.slice(this.since(reach).logIndex);
  }

  /** What native alerts have said. Each was accepted at once, so none shows now. */
  alertsSince(reach: 'now' | 'action' | 'load'): string[] {
    const from = reach === 'now' ? Infinity : this.since(reach).time;
    return this.dialogs.flatMap(({ type, text, time }) => (type === 'alert' && time >= from ? text : []));
  }

  /** Puts in the values of variables. Unknown names stay text. */
  fill(text: string): string {
    return fillIn(text, { ...asVariables(this.remembered), ...this.variables });
  }

  /** As `fill`, for stored text, in which every name must have a value. */
  fillStored(text: string): string {
    return fillIn(text, { ...asVariables(this.remembered), ...this.variables }, (name) => {
      throw new Error(`The variable {{${name}}} has no value in this run.`);
    });
  }

  /** A stored step, check or target with its variables' values. */
  filled<Stored>(stored: Stored): Stored {
    const fill = (text: string): string => this.fillStored(text);
    return mapTexts(stored, (text, field) =>
      field === 'css' || field === 'selector' ? filledTarget(text, fill) : fill(text),
    );
  }

  /** Waits for work in the page, or gives undefined as soon as a confirm or prompt blocks it. */
  async untilDialog<T>(work: Promise<T>): Promise<T | undefined> {
    let wake = (): void => undefined;
    const opened = new Promise<undefined>((resolve) => this.#onDialog.add((wake = () => resolve(undefined))));
    if (this.dialog) wake();
    return Promise.race([work, opened]).finally(() => this.#onDialog.delete(wake));
  }

  /** Waits for an answer from the page, which has no timeout of its own. */
  async ask<T>(work: Promise<T>): Promise<T> {
    let timer: NodeJS.Timeout | undefined;
    const hung = new Promise<never>((_resolve, reject) => {
      timer = setTimeout(() => reject(new Error('The page does not respond.')), HUNG_MS);
    });
    const answer = await this.untilDialog(Promise.race([work.then((value) => ({ value })), hung])).finally(() =>
      clearTimeout(timer),
    );
    if (!answer) throw new Error('A native dialog blocks the page.');
    return answer.value;
  }

  #note(report: TextReport, page: Page): void {
    if (typeof report?.text !== 'string') return;
    this.transients.set(report.id, { ...report, page });
    if (this.transients.size > 500)
      this.transients.delete(
        [...this.transients.values()].find((one) => !one.notice)?.id ?? this.transients.keys().next().value!,
      );
  }

  #now(): Moment {
    return { time: Date.now(), logIndex: this.host.log.length };
  }

  #meet(dialog: Dialog): void {
    const [type, page] = [dialog.type(), dialog.page()];
    const ours = !page || !this.host.isInternal(page);
    if (ours && type !== 'beforeunload') this.dialogs.push({ type, text: dialog.message(), time: Date.now() });
    if (ours && (type === 'confirm' || type === 'prompt')) {
      this.dialog = dialog;
      for (const wake of this.#onDialog) wake();
    } else {
      // Another listener may have answered first.
      (type === 'confirm' || type === 'prompt' ? dialog.dismiss() : dialog.accept()).catch(() => undefined);
    }
  }
}
