import { isAbsence, kindOf } from '../checks/catalog.js';
import type { Check } from '../checks/check.js';
import type { Reaction } from '../in-page/effects.js';
import { isPassive, type PageSession } from '../session/page-session.js';
import { answerIn, type WatchedStep } from '../session/step-watch.js';
import { hasWords } from '../text/words.js';
import type { StepEntry } from './entry.js';

/** A step that wrote is never left out unless its button says that this is all that it does. */
const ONLY_CLOSES =
  /\b(close|dismiss|skip|got it|ok|okay|done|finish|next|later|not now|no,? thanks|cookies?|(accept|reject) all|schlie(ß|ss)en|überspringen|fermer|cerrar)\b|^[×✕✖x]?$/i;

interface Dismissal {
  entries: StepEntry[];
  text: string;
}

/** Notes on each step of a live attempt what came of it, up to the next action. */
export class EffectRecorder {
  #latest: { entry: StepEntry; watched?: WatchedStep; isSuspect?: boolean } | undefined;
  /** The steps so far in an overlay that is still there, such as a tour's "Next". */
  #open: Dismissal | undefined;
  readonly #dismissals: Dismissal[] = [];
  /** Nothing but loading a page has been done since. */
  #justDismissed: Dismissal | undefined;

  /** `quotes` are the texts that the ticket's criteria quote. */
  constructor(
    private readonly session: PageSession,
    private readonly quotes: string[],
  ) {}

  /** Call once a step has settled. */
  async step(entry: StepEntry): Promise<void> {
    const { watch, began, host } = this.session;
    const watched = watch.latest;
    if (isPassive(entry.step.action)) return this.#update(host.log.length, this.session.page.url());
    if (this.#latest && watched?.start?.cover) this.#latest.entry.covered = true;
    await this.#update(began.logIndex, watched?.url, watched?.start?.earlier ?? null);
    this.#latest = { entry, watched };
    if (entry.step.action !== 'goto') this.#justDismissed = undefined;
    const reaction = watched && (await watch.reaction(watched));
    if (watched?.start?.lateHandler) entry.handler = watched.start.lateHandler;
    if (entry.step.action === 'click' && (reaction?.changed ?? true)) entry.effect = 'change';
    // A write that comes after a complaint, and not with it, is some timer's.
    this.#latest.isSuspect = !entry.wrote && reaction !== undefined && reaction.alerts.length > 0;
    await this.#update(host.log.length, watched?.page.url(), reaction);
    this.#noteDismissal(entry, watched, reaction);
  }

  /** Call once a check has been made, with its values filled in. */
  async check(check: Check): Promise<void> {
    const { watch, host, page } = this.session;
    await this.#update(host.log.length, page.url());
    if (this.#latest && (await watch.cover())) this.#latest.entry.covered = true;

    // Where the dismissal is what is tested, leaving it out would pass a test that was never made.
    const named = check.target?.flatMap(({ name, label, text, containing }) => [name, label, text, containing]) ?? [];
    const words = [...named, kindOf(check).findsWords ? check.expected : []].flat().filter((one) => one !== undefined);
    const isAbout = (one: Dismissal): boolean =>
      words.length === 0
        ? one === this.#justDismissed && (isAbsence(check) || kindOf(check).readsEvents === true)
        : isAbsence(check) && words.some((some) => hasWords(one.text, some, { anyCase: true }));
    for (const entry of this.#dismissals.filter(isAbout).flatMap(({ entries }) => entries)) delete entry.dismisses;
  }

  /** `reaction`: null if it can no longer be read. */
  async #update(upTo: number, url: string | undefined, reaction?: Reaction | null): Promise<void> {
    const { entry, watched, isSuspect } = this.#latest ?? {};
    if (!entry || !watched) return;
    const { host, watch, page } = this.session;
    if (url !== undefined && page === watched.page && url !== watched.url) entry.effect = 'address';
    const events = host.log.slice(watched.logIndex, upTo);
    const status = events.some(({ type }) => type === 'write') ? answerIn(events) : undefined;
    if (status === undefined || isSuspect) return;
    const seen = reaction === undefined ? await watch.reaction(watched) : reaction;
    if (status >= 400 || seen?.invalid.length) {
      delete entry.accepted;
      this.#latest!.isSuspect = true;
    } else entry.accepted = status;
  }

  #noteDismissal(entry: StepEntry, watched: WatchedStep | undefined, reaction: Reaction | undefined): void {
    const [overlay, open] = [watched?.start?.overlay, this.#open];
    this.#open = undefined;
    if (!overlay || !/^(click|tick)$/.test(entry.step.action) || entry.effect === 'address') return;
    if (!overlay.unasked && !open) return;
    if (entry.wrote && !ONLY_CLOSES.test(overlay.button)) return;
    if (this.quotes.some((quote) => hasWords(overlay.text, quote, { anyCase: true }))) return;
    const dismissal = { entries: [...(open?.entries ?? []), entry], text: `${open?.text ?? ''}\n${overlay.text}` };
    // A tour may put a new box in place of the old one.
    if (!reaction?.closed || /\bnext\b/i.test(overlay.button)) this.#open = dismissal;
    if (!reaction?.closed) return;
    for (const one of dismissal.entries) one.dismisses = true;
    this.#dismissals.push((this.#justDismissed = dismissal));
  }
}
