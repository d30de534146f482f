import type { Dialog, Page } from 'playwright';
import type { Guarded, Happening } from '../browser/guarded.js';
import { PAGE_SCRIPT } from './in-page/script.js';
import type { Report } from './in-page/watch.js';
import type { Step } from './step.js';
import { Traffic } from './traffic.js';
import { fillIn, spellingsOfToday, type Variables } from './variables.js';

/** What a scene needs of its browser context. An exported spec supplies one that guards nothing. */
export type Host = Pick<Guarded, 'context' | 'log' | 'lost' | 'act' | 'settle' | 'aside' | 'isAside'> & {
  site: { baseUrl: string; origins: string[] };
};

export interface SceneOptions {
  checkMs: number;
  variables: Variables;
  redactor: { redact(text: string): string };
}

export type Sighting = Report & { page: Page };

interface Moment {
  time: number;
  logIndex: number;
}

/** Steps after which a check is still about the action before them. */
export function isPassive(action: Step['action']): boolean {
  return ['wait', 'hover', 'resize', 'media', 'tab'].includes(action);
}

const HUNG_MS = 20_000;

/** The tabs of one context and what has happened in them: all that steps and checks need. */
export class Scene {
  /** An open confirm or prompt, which blocks its page. */
  dialog: Dialog | undefined;
  readonly dialogs: { type: string; text: string; time: number }[] = [];
  readonly sightings = new Map<string, Sighting>();
  readonly traffic: Traffic;
  /** Grows as steps reveal ids that the server generated. */
  readonly variables: Variables;
  /** When the latest step began. */
  began: Moment;
  #acted: Moment;
  readonly #loaded = new WeakMap<Page, Moment>();
  readonly #start: Moment;
  readonly #onDialog = new Set<() => void>();

  constructor(
    readonly host: Host,
    /** The current tab. A popup becomes it only through a `tab` step. */
    public page: Page,
    readonly options: SceneOptions,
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
    this.traffic = new Traffic(host.context, host.site.origins);
    this.began = this.#acted = this.#start = this.#now();
  }

  /** Starts to watch. Call it before the first `goto`. */
  async attach(): Promise<void> {
    const { context } = this.host;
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
        this.traffic.forgetBefore(page, asked);
        // A message that was on show when its page went away has ended too.
        for (const one of this.sightings.values()) {
          if (one.page !== page || one.from >= asked || one.until !== undefined) continue;
          // One that was there before this step is no news.
          Object.assign(one, { until: asked, notice: one.notice && one.from >= this.began.time });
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
    context.on('dialog', (dialog) => this.#meet(dialog));
    context.on('dialogclosed', (dialog) => {
      if (this.dialog === dialog) this.dialog = undefined;
    });
    await Promise.all([
      context.exposeBinding('__qaReport', ({ page }, report: Report) => {
        if (this.host.isAside(page) || typeof report?.text !== 'string') return;
        this.sightings.set(report.id, { ...report, page });
        if (this.sightings.size > 500)
          this.sightings.delete(
            [...this.sightings.values()].find((one) => !one.notice)?.id ?? this.sightings.keys().next().value!,
          );
      }),
      context.addInitScript(PAGE_SCRIPT),
      ...this.page.frames().map((frame) => frame.evaluate(PAGE_SCRIPT)),
    ]);
  }

  tabs(): Page[] {
    return this.host.context.pages().filter((page) => !this.host.isAside(page));
  }

  /** Call before each step is performed. */
  beginStep(): Promise<void> {
    this.began = this.#now();
    this.traffic.answers.length = 0;
    return Promise.resolve();
  }

  /** Call once a step has succeeded: unless it only looked or waited, checks are now about it. */
  endStep(action: Step['action']): void {
    if (!isPassive(action) && action !== 'dialog') this.#acted = this.began;
  }

  /** The start of the last action, or of the step that loaded the present document. */
  since(reach: 'now' | 'action' | 'load'): Moment {
    if (reach !== 'load') return this.#acted;
    const loaded = this.#loaded.get(this.page) ?? this.#start;
    return loaded.time < this.#acted.time ? loaded : this.#acted;
  }

  happenings(reach: 'now' | 'action' | 'load'): Happening[] {
    return this.host.log.slice(this.since(reach).logIndex);
  }

  /** Puts in the values of variables. Unknown names stay text. */
  fill(text: string): string {
    return fillIn(text, this.variables);
  }

  /** As `fill`, for stored text, in which every name must have a value. */
  fillStored(text: string): string {
    return fillIn(text, this.variables, (name) => {
      throw new Error(`The variable {{${name}}} has no value in this run.`);
    });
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

  #now(): Moment {
    return { time: Date.now(), logIndex: this.host.log.length };
  }

  #meet(dialog: Dialog): void {
    const [type, page] = [dialog.type(), dialog.page()];
    const ours = !page || !this.host.isAside(page);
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
