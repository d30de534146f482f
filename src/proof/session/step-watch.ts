import type { BrowserContext, Locator, Page, Request } from 'playwright';
import { bounded } from '../../browser/bounded.js';
import type { BrowserEvent, Guarded } from '../../browser/guarded.js';
import { offTrace } from '../../browser/trace/off-trace.js';
import { type Cover, type PageEffects, pageEffects, type Reaction, type Start } from '../in-page/effects.js';
import { inPage } from '../in-page/script.js';
import { locatorOf, type Playable } from '../locators/locate.js';
import type { Step } from '../steps/schema.js';

declare global {
  /** Exists in the browser only, in every frame of a session. */
  var __qaEffects: PageEffects;
}

const INPUT = new Set<Step['action']>(['click', 'drag', 'type', 'tick', 'select', 'press', 'upload', 'dialog']);
/** A page that is being left answers nothing, and what it would have said is not worth a wait. */
const ANSWER_MS = 5000;

/** What is needed of the session that owns the watch. */
interface Owner {
  page: Page;
  host: Pick<Guarded, 'log' | 'requests'>;
  dialog: unknown;
  dialogs: { time: number }[];
  untilDialog<T>(work: Promise<T>): Promise<T | undefined>;
}

/** A step of input, and how things stood when it began. */
export interface WatchedStep {
  page: Page;
  url: string;
  time: number;
  logIndex: number;
  element?: Locator;
  start?: Start;
  /** The requests for data that were open. */
  awaited: Request[];
  /** It led to something outside the document: a request for data, a native dialog, a window or a file chooser. */
  reachedOut: boolean;
}

/** The worst status with which the app answered the writes among these events. */
export function answerIn(events: readonly BrowserEvent[]): number | undefined {
  const writes = events.filter((one) => one.type === 'write');
  const statuses = events.flatMap((one) => {
    if (one.type !== 'response' || !one.own || /^(GET|HEAD|OPTIONS)$/.test(one.method)) return [];
    // An exported spec has no guard to say which requests write.
    return writes.length === 0 || writes.some(({ url }) => url === one.url) ? one.status : [];
  });
  return statuses.length > 0 ? Math.max(...statuses) : undefined;
}

/** Sees what comes of each step, in the same way when it is recorded and when it is replayed. */
export class StepWatch {
  /** Undefined if the latest step was no input. */
  latest: WatchedStep | undefined;
  #stopListening = (): void => undefined;

  constructor(private readonly session: Owner) {}

  async attach(context: BrowserContext): Promise<void> {
    await context.addInitScript(
      inPage(`
        if (!window.__qaEffects) Object.defineProperty(window, '__qaEffects', { value: (${String(pageEffects)})() });
      `),
    );
  }

  async begin(step: Playable<Step>): Promise<void> {
    const { page, host } = this.session;
    this.latest = undefined;
    if (!INPUT.has(step.action)) return;
    this.#stopListening();
    const element = 'target' in step && step.target ? locatorOf(page, step.target) : undefined;
    const start = await this.ask(() =>
      (element ?? page.locator(':focus')).evaluateAll((found) => __qaEffects.begin(found.at(-1))),
    );
    const awaited = host.requests.openIn(page).map(({ request }) => request);
    const [url, time, logIndex] = [page.url(), Date.now(), host.log.length];
    const watched: WatchedStep = { page, url, time, logIndex, element, start, awaited, reachedOut: false };
    this.latest = watched;
    const reach = (): void => void (watched.reachedOut = true);
    const onRequest = (request: Request): void => {
      if (/^(document|xhr|fetch|ping)$/.test(request.resourceType())) reach();
    };
    page.on('request', onRequest).on('popup', reach).on('download', reach).on('filechooser', reach);
    this.#stopListening = () =>
      void page.off('request', onRequest).off('popup', reach).off('download', reach).off('filechooser', reach);
  }

  /** Undefined if the page cannot say. */
  async reaction(step: WatchedStep): Promise<Reaction | undefined> {
    const { page, element, start, time, url, reachedOut } = step;
    const reaction = await this.ask(() =>
      start?.inFrame ? element!.evaluateAll(() => __qaEffects.reaction()) : page.evaluate(() => __qaEffects.reaction()),
    );
    const outside = reachedOut || page.url() !== url || this.session.dialogs.some((one) => one.time >= time);
    return reaction && { ...reaction, changed: reaction.changed || outside };
  }

  /** What lies over an element, or over the whole page. */
  cover(element?: Locator): Promise<Cover | undefined> {
    const { page } = this.session;
    return this.ask(() =>
      element ? element.evaluateAll(([one]) => __qaEffects.cover(one)) : page.evaluate(() => __qaEffects.cover()),
    );
  }

  /** Undefined if the page gives no answer. Nothing that is asked here may cost a step. */
  async ask<T>(question: () => Promise<T>): Promise<T | undefined> {
    const { session } = this;
    return session.dialog ? undefined : bounded(session.untilDialog(offTrace(session.page, question)), ANSWER_MS);
  }
}
