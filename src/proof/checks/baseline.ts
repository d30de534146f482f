import { isPassive, type PageSession } from '../session/page-session.js';
import type { Step } from '../steps/schema.js';
import { hasWords } from '../text/words.js';
import { kindOf } from './catalog.js';
import type { Check } from './check.js';
import type { Evaluation } from './evaluate.js';
import { type AnyCheck, expectedOf } from './kind.js';

/** A check that is still to be made, under a key by which it will be known then. It is built when it is tried. */
export type ComingCheck = [key: unknown, build: () => Check | Promise<Check>];

/** The page just before one of a case's actions. */
interface Before {
  place: string;
  text: string;
  /** The same for as long as the document does not change. */
  moment: string;
  /** How each coming check came out. */
  held: Map<unknown, boolean>;
}

/** A query does not make another page: a search that does nothing often changes it. Another user does. */
const placeOf = ({ host, page }: PageSession): string =>
  (host.users?.current ?? '') +
  page
    .url()
    .replace(/\?[^#]*/, '')
    .replace(/\?.*/, '');

/** Finds out whether a check held before its case's actions too, in which case it says nothing about them. */
export class Baseline {
  /** The checks that are known to come, which are tried as they are before each action. */
  coming: ComingCheck[] = [];
  /** The names of the fields and columns that were seen. */
  readonly labels = new Set<string>();
  #befores: Before[] = [];
  #lastCheck: { criterion: number; befores: number } | undefined;

  /** `isLive`: checks may also come unannounced, so the page's text is kept for them. */
  constructor(
    private readonly session: PageSession,
    private readonly isLive: boolean,
  ) {}

  openCase(): void {
    [this.#befores, this.#lastCheck] = [[], undefined];
  }

  /** Gives the checks that it tried. */
  async beforeStep(action: Step['action']): Promise<Check[]> {
    const { session } = this;
    if (isPassive(action) || action === 'goto' || action === 'back' || session.dialog) return [];
    const [place, page] = [placeOf(session), this.isLive ? await this.look() : { text: '', moment: '' }];
    const held = new Map<unknown, boolean>();
    const tried: Check[] = [];
    for (const [key, build] of this.coming) {
      if (this.#befores.some((before) => before.place === place && before.held.get(key) === false)) continue;
      const holds = async (): Promise<boolean> => {
        const check = await build();
        tried.push(check);
        return (
          !kindOf(check).readsEvents && (await kindOf(check).look(session, check)).matches !== (check.not ?? false)
        );
      };
      // A check that cannot be made yet does not hold yet.
      held.set(key, await session.ask(holds()).catch(() => false));
    }
    this.#befores.push({ place, ...page, held });
    return tried;
  }

  /** Call after each check. False where it cannot be told; undefined where the check did not hold or follows no action. */
  async heldBefore(check: AnyCheck, { finding, result }: Evaluation, key: unknown): Promise<boolean | undefined> {
    const { session } = this;
    // A check of another criterion begins a case of its own, with the steps since the last check.
    if (this.#lastCheck && this.#lastCheck.criterion !== check.criterion)
      this.#befores.splice(0, this.#lastCheck.befores);
    this.#lastCheck = { criterion: check.criterion, befores: this.#befores.length };
    if (this.#befores.length === 0 || result.outcome !== 'held') return undefined;
    const kind = kindOf(check);
    const befores = this.#befores.filter(({ place }) => place === placeOf(session));
    if (befores.length === 0 || kind.readsEvents || check.remembers || finding?.past) return false;
    // "Saved" may still show from the last time, and yet be a new message.
    const isNewMessage = [...session.transients.values()].some(
      ({ notice, from, text }) =>
        notice &&
        from >= session.since('action').time &&
        (finding?.seen?.notice || (kind.findsWords && hasWords(text, expectedOf(check)))),
    );
    if (isNewMessage && !check.not) return false;

    const needsLook = befores.some(({ held }) => !held.has(key));
    const now = needsLook && this.isLive && kind.readsContent && !session.dialog ? await this.look() : undefined;
    return befores.every(({ held, text, moment }) => {
      if (held.has(key)) return held.get(key);
      if (!now || moment === '') return false;
      if (moment === now.moment && text === now.text) return true;
      const isAboutPage = kind.findsWords && !check.target && !check.exact && session.page.frames().length === 1;
      return isAboutPage && hasWords(text, expectedOf(check), { anyCase: check.not }) !== (check.not ?? false);
    });
  }

  async look(): Promise<Pick<Before, 'text' | 'moment'>> {
    const reading = this.session.page.evaluate(() => ({
      text: __qa.textOf(document.documentElement),
      // What happens in a frame is not counted here.
      moment: window.length > 0 ? String(Math.random()) : `${performance.timeOrigin} ${__qa.changes()}`,
      labels: [...document.querySelectorAll('label, legend, thead th, [role=columnheader]')]
        .slice(0, 200)
        .map((label) => __qa.textOf(label)),
    }));
    const { labels, ...page } = await this.session.ask(reading).catch(() => ({ text: '', moment: '', labels: [] }));
    for (const label of labels) this.labels.add(label);
    return page;
  }
}
