import { setTimeout as sleep } from 'node:timers/promises';
import type { ElementHandle, Locator } from 'playwright';
import { loadedFrames } from '../../browser/chromium/frames.js';
import { ignore } from '../../browser/bounded.js';
import { LOADING_SIGNS } from '../../browser/readiness/signs.js';
import { kindOf } from '../checks/catalog.js';
import type { Evaluated } from '../checks/check.js';
import { type AnyCheck, expectedOf, quoted } from '../checks/kind.js';
import { revisit } from '../checks/vanished-text.js';
import { closerOf, factsOf } from '../in-page/closing.js';
import type { PageSession, TransientText } from '../session/page-session.js';
import { calm } from '../session/readiness.js';
import { hasWords } from '../text/words.js';

/** A tour may have an announcement beneath it. More than this is a page that keeps them coming. */
const MOST_IN_A_ROW = 3;
const FADING_MS = 1000;
const BAD_NEWS = new RegExp(`${LOADING_SIGNS.denials}|\\b(errors?|failed|could not|couldn.t|unable|expired)\\b`, 'i');

/**
 * Closes a tour or the like that a recording did not meet, as a user would: by Escape, or else by its own control.
 * No write leaves the browser meanwhile, and what is gone only because it was closed proves nothing.
 */
export class ClosedCovers {
  readonly #closed: TransientText[] = [];
  /** Where the log stood when a write was last held back. The page may be the worse for that. */
  #refusedAt = -1;

  constructor(
    private readonly session: PageSession,
    private readonly actionMs: number,
  ) {}

  /** What each said. */
  get words(): string[] {
    return this.#closed.map(({ text }) => quoted(this.session, text, 160));
  }

  /** Whether any was closed. One that holds `wanted` stays. With `overIt`, so small a thing as a banner counts too. */
  async close(wanted?: Locator, overIt = false): Promise<boolean> {
    const before = this.#closed.length;
    while (this.#closed.length < before + MOST_IN_A_ROW && (await this.#closeOne(wanted, overIt)));
    return this.#closed.length > before;
  }

  /** Why a result may be the work of closing a cover, and not the app's. `check` has its values filled in. */
  async doubtAbout(check: AnyCheck, { outcome, absence }: Evaluated): Promise<string | undefined> {
    const { session } = this;
    if (this.#closed.length === 0 || outcome === 'unknown') return undefined;
    const doubt = (text: string, why: string): string =>
      `Something new covered the page, and the replay closed it: ${quoted(session, text, 160)}. ${why}`;
    if ((outcome === 'failed' || absence) && this.#refusedAt > session.marks.page)
      return doubt(this.#closed.at(-1)!.text, 'Closing it sends a write, which was held back.');
    if (outcome === 'failed') return undefined;
    const cover = await this.#subjectOf(check, absence);
    return cover && doubt(cover.text, 'The check may be about that.');
  }

  async #subjectOf(check: AnyCheck, isAbsence = false): Promise<TransientText | undefined> {
    const kind = kindOf(check);
    if (isAbsence && (kind.findsWords || (kind.readsContent && !check.target))) {
      const words = [check.expected ?? expectedOf(check)].flat();
      return this.#closed.find(({ text }) => words.some((some) => hasWords(text, some, { anyCase: true })));
    }
    const counted = (check.values ?? []).filter(({ as, all }) => all ?? as === 'count');
    const targets = [...(isAbsence || kind.countsMatches?.(check) ? [check] : []), ...counted];
    for (const { target } of targets.filter((one) => one.target)) {
      const [match] = await revisit(this.session, { ...check, target, items: false }, this.#closed);
      if (match) return match[0];
    }
    return undefined;
  }

  async #closeOne(wanted: Locator | undefined, overIt: boolean): Promise<boolean> {
    const { session } = this;
    const { page, watch } = session;
    const seen = await watch.cover(overIt ? wanted : undefined);
    if (!seen?.hasButton || BAD_NEWS.test(seen.text)) return false;
    const found = await watch.ask(async () => {
      const targets = (await wanted?.elementHandles()) ?? [];
      const under = overIt && targets.length === 1 ? targets[0] : undefined;
      const handle = await page.evaluateHandle((one) => __qaEffects.coverElement(one as Element), under);
      const cover = handle.asElement() as ElementHandle<Element> | null;
      const holds = await cover?.evaluate((outer, all) => all.some((one) => outer.contains(one)), targets);
      return cover && !holds ? { cover, ...(await cover.evaluate(factsOf)) } : undefined;
    });
    if (!found || found.isAlarm) return false;

    // What the page sends as it loads is not the cover's doing, and must get through.
    await this.#calm();
    const { cover, html } = found;
    const [url, from] = [page.url(), Date.now()];
    let isGone = false;
    const refused = await this.#withoutWrites(async () => {
      const clickCloser = async (): Promise<void> =>
        (await cover.evaluateHandle(closerOf)).asElement()?.click({ timeout: this.actionMs });
      for (const close of [(): Promise<void> => page.keyboard.press('Escape'), clickCloser]) {
        await session.ask(session.host.act(close)).catch(ignore);
        // "Really skip the tour?" is for a person to answer.
        await session.dialog?.dismiss().catch(ignore);
        await this.#calm();
        isGone = await this.#goes(cover, seen.text);
        if (isGone) return;
      }
    });
    if (refused > 0) this.#refusedAt = session.host.log.length;
    if (isGone)
      this.#closed.push({ id: `cover ${this.#closed.length}`, text: seen.text, html, notice: false, from, page });
    if (page.url().split(/[?#]/)[0] !== url.split(/[?#]/)[0])
      throw new Error(`Something new covers the page, and closing it leads away: ${quoted(session, seen.text, 160)}`);
    return isGone;
  }

  /** A guard that allows any write does not hold a socket's frames, and an exported spec has no guard. */
  async #withoutWrites(work: () => Promise<void>): Promise<number> {
    const { page, watch, host } = this.session;
    const mute = async (isMuted: boolean): Promise<number> => {
      const counts = loadedFrames(page).map((frame) =>
        watch.ask(() => frame.evaluate((on) => __qaEffects.muteSockets(on), isMuted)),
      );
      return (await Promise.all(counts)).reduce((sum: number, count) => sum + (count ?? 0), 0);
    };
    await mute(true);
    let refused = 0;
    try {
      refused = await host.withoutWrites(work);
    } finally {
      refused += await mute(false);
    }
    return refused;
  }

  #calm(): Promise<void> {
    return calm(this.session, Date.now() + this.session.options.checkMs).catch(ignore);
  }

  async #goes(cover: ElementHandle<Element>, text: string): Promise<boolean> {
    const { watch } = this.session;
    for (const deadline = Date.now() + FADING_MS; ; await sleep(50)) {
      const shows = await watch.ask(() => cover.evaluate((one) => one.isConnected && __qa.isVisible(one)));
      if (!shows && (await watch.cover())?.text !== text) return true;
      if (Date.now() > deadline) return false;
    }
  }
}
