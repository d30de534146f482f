import { setTimeout as sleep } from 'node:timers/promises';
import type { Locator } from 'playwright';
import { ignore } from '../../browser/bounded.js';
import { isOwnUrl } from '../../browser/guard/trust.js';
import { quoted } from '../checks/kind.js';
import type { Handler } from '../in-page/effects.js';
import { locatorOf, type Playable } from '../locators/locate.js';
import { isPassive, type PageSession } from '../session/page-session.js';
import { calm } from '../session/readiness.js';
import { answerIn, type WatchedStep } from '../session/step-watch.js';
import { type StepOptions, whyNotTaken } from '../steps/executor.js';
import type { Step } from '../steps/schema.js';
import { ClosedCovers } from './closed-covers.js';
import type { StepEntry } from './entry.js';
import { rejectionOf } from './rejection.js';

type Notes = Omit<StepEntry, 'step'>;

/** Takes recorded steps at the page's pace, by what each met and did when it was recorded. */
export class EffectFollower {
  readonly covers: ClosedCovers;
  #latest: { notes: Notes; label: string; watched?: WatchedStep; isSettled?: boolean; opened: boolean } | undefined;
  /** Dismissals with nothing to dismiss, which may yet come. */
  #skipped: { step: Playable<Step>; element: Locator }[] = [];

  constructor(
    private readonly session: PageSession,
    private readonly options: StepOptions,
    private readonly perform: (step: Playable<Step>) => Promise<void>,
  ) {
    this.covers = new ClosedCovers(session, options.actionMs);
  }

  /** False if the step was skipped. `label` names it in messages. */
  async take(step: Playable<Step>, notes: Notes, label: string): Promise<boolean> {
    const { session } = this;
    const element = 'target' in step && step.target ? locatorOf(session.page, step.target) : undefined;
    if (step.action === 'goto') this.#skipped = [];
    await this.dismissLatecomers();
    if (element && notes.dismisses && !(await this.#comes(element))) {
      this.#skipped.push({ step, element });
      // What covered the page then was this, and is no excuse for another cover.
      if (this.#latest) this.#latest.notes = { ...this.#latest.notes, covered: notes.covered };
      return false;
    }
    if (element && !notes.dismisses) await this.closeNewCover(element);
    let isHandled = false;
    const attempt = async (): Promise<void> => {
      if (element && notes.handler && !session.dialog) isHandled = await this.#untilHandled(element, notes.handler);
      await this.perform(step);
    };
    await attempt().catch(async (error: unknown) => {
      // A cover may come late, or lie over this element alone.
      const wasNotBegun = step.action === 'read' || /covers it|was not found/.test(whyNotTaken(error));
      if (!element || !wasNotBegun || !(await this.closeNewCover(element, true))) throw error;
      await attempt();
    });
    // A write is never sent twice, and what a step does to a dialog or a field cannot be told from nothing.
    const mayRepeat = step.action === 'click' && !notes.wrote && !notes.refused && notes.accepted === undefined;
    if (mayRepeat && notes.effect && (await this.#cameTooEarly(isHandled))) await this.perform(step);
    const opened = step.action === 'goto' || step.action === 'back' || step.action === 'mail';
    if (!isPassive(step.action)) this.#latest = { notes, label, watched: session.watch.latest, opened };
    return true;
  }

  /**
   * Whether something that came with the page, and that the recording did not meet, was closed. What a step brings up
   * on its own page, or as the answer to a write, is the app's response to it and stays.
   */
  async closeNewCover(wanted?: Locator, overIt = false): Promise<boolean> {
    const { notes, watched, opened } = this.#latest ?? {};
    if (!notes || notes.covered || this.options.signal?.aborted) return false;
    const placeOf = (url: string): string => url.replace(/\?[^#]*/, '').replace(/#(?!!?\/).*/, '');
    const ledHere =
      watched &&
      notes.effect === 'address' &&
      !(notes.wrote ?? notes.refused) &&
      placeOf(watched.page.url()) !== placeOf(watched.url);
    return Boolean(opened || ledHere) && this.covers.close(wanted, overIt);
  }

  async dismissLatecomers(): Promise<void> {
    while (this.#skipped[0] && (await this.#shows(this.#skipped[0].element)))
      await this.perform(this.#skipped.shift()!.step);
  }

  /** Why the latest action has not done what it did when recorded, if the app turned it down. */
  async rejection({ wait }: { wait: boolean }): Promise<string | undefined> {
    const { session } = this;
    const latest = this.#latest;
    if (!latest?.watched || latest.isSettled || session.dialog) return undefined;
    const { watched, notes, label } = latest;
    const { accepted, effect } = notes;
    const look = async (isOverdue: boolean): Promise<string | undefined> => {
      const said = accepted === undefined ? undefined : await rejectionOf(session, watched, accepted, isOverdue);
      return said && `${label} was rejected by the app, which accepted it when it was recorded. ${said}`;
    };
    const hasEnded = (): boolean =>
      watched.page.isClosed() ||
      ((accepted === undefined || this.#isAnswered(watched)) &&
        (effect !== 'address' || watched.page.url() !== watched.url));
    let found = await look(false);
    if (!found && wait && !hasEnded()) {
      const isOpen = (): boolean => this.#isWriting(watched);
      await this.#until(async () => hasEnded() || (await look(false)) !== undefined, this.options.actionMs, isOpen);
      await session.untilDialog(session.host.settle(session.page));
      found = await look(true);
    }
    latest.isSettled = wait || found !== undefined;
    return found;
  }

  /** What keeps a step from its target, if it was not there when the step was recorded. */
  async coverOver(step: Playable<Step>): Promise<string | undefined> {
    const { page, watch } = this.session;
    if (!('target' in step) || !step.target || this.#latest?.notes.covered) return undefined;
    const cover = await watch.cover(locatorOf(page, step.target));
    return cover?.text ? this.#describe(cover.text) : undefined;
  }

  /** A tour or the like that came with the page. A cover that an action brought up, or left, may be the defect. */
  async unaskedCover(): Promise<string | undefined> {
    const { notes, watched } = this.#latest ?? {};
    if (notes?.covered || (watched && watched.page.url() === watched.url)) return undefined;
    const cover = await this.session.watch.cover();
    return cover?.hasButton ? this.#describe(cover.text) : undefined;
  }

  #describe(text: string): string {
    return `Something new covers the page: ${quoted(this.session, text, 160)}`;
  }

  #isWriting({ page }: WatchedStep): boolean {
    const { requests, site } = this.session.host;
    const unanswered = requests.openIn(page).filter(({ answer }) => !answer);
    return unanswered.some(({ request }) => request.method() !== 'GET' && isOwnUrl(site, request.url()));
  }

  #isAnswered(watched: WatchedStep): boolean {
    return answerIn(this.session.host.log.slice(watched.logIndex)) !== undefined;
  }

  /** Waits for `ms`, and up to three times that while `isBusy`. */
  async #until(isMet: () => Promise<boolean>, ms: number, isBusy = (): boolean => false): Promise<void> {
    const start = Date.now();
    while (!(await isMet()) && Date.now() < start + (isBusy() ? 3 * ms : ms)) {
      if (this.options.signal?.aborted || this.session.dialog || this.session.page.isClosed()) return;
      await sleep(50);
    }
  }

  async #shows(element: Locator): Promise<boolean> {
    return (await this.session.watch.ask(() => element.filter({ visible: true }).count())) === 1;
  }

  async #comes(element: Locator): Promise<boolean> {
    const { session } = this;
    if (this.#skipped.length === 0 && !(await this.#shows(element)))
      await calm(session, Date.now() + session.options.checkMs).catch(ignore);
    return this.#shows(element);
  }

  /** A page from a server shows its controls before its scripts have come. Input until then is lost. True if it had them at once. */
  async #untilHandled(element: Locator, where: Handler): Promise<boolean> {
    const { session, options } = this;
    const look = (): Promise<boolean | undefined> =>
      session.watch.ask(() =>
        element.evaluateAll(([one], wanted) => (one ? __qaEffects.hasHandler(one, wanted) : undefined), where),
      );
    const first = await look();
    if (first) return true;
    if (first === undefined) await element.waitFor({ state: 'attached', timeout: options.actionMs });
    // The app may have moved its handler since, so a page that has had its time is not waited for again and again.
    const ms = Math.max(1000, session.since('load').time + 2 * options.actionMs - Date.now());
    await this.#until(async () => (await look()) !== false, ms);
    return false;
  }

  /** Whether a click did nothing at all, and the page has got further since. One that needs two clicks is at fault. */
  async #cameTooEarly(wasHandled: boolean): Promise<boolean> {
    const { watch, host, options, patience } = this.session;
    const watched = watch.latest;
    const first = watched && (await watch.reaction(watched));
    if (!watched || !first || first.changed) return false;
    const open = (): unknown[] => host.requests.openIn(watched.page).map(({ request }) => request);
    const isLoading = (): boolean => watched.awaited.some((request) => open().includes(request));
    const hasGotFurther = (handlers: number): boolean =>
      handlers > first.handlers || (watched.awaited.length > 0 && !isLoading());
    const isOver = async (): Promise<boolean> => {
      const now = await watch.reaction(watched);
      if (!now || now.changed || hasGotFurther(now.handlers)) return true;
      // A spinner may announce a handler that is still to come, but not one that the click has met.
      return (await watch.ask(() => patience.isStill(watched.page, { despiteLoops: wasHandled }))) === true;
    };
    await this.#until(isOver, options.checkMs, isLoading);
    await this.session.untilDialog(host.settle(watched.page));
    const last = await watch.reaction(watched);
    const wrote = host.log.slice(watched.logIndex).some(({ type }) => type === 'write');
    return last !== undefined && !last.changed && !wrote && hasGotFurther(last.handlers);
  }
}
