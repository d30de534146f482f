import type { Page } from 'playwright';
import { cached } from '../../cached.js';
import type { Redactor } from '../../redact/redactor.js';
import { bounded, ignore } from '../bounded.js';
import { type PageStorage, readStorage, replaceInSession, seedSession } from './storage-script.js';
import type { Tab } from '../chromium/tab.js';
import { callOf } from '../chromium/target-session.js';

type ByOrigin = Record<string, Record<string, string>>;

const READ_MS = 3000;

/** A browser keeps sessionStorage for each tab. This keeps the context's present one, for new tabs to start from. */
export class TabStorage {
  readonly #present: ByOrigin;
  readonly #lastSeen = new WeakMap<Page, Map<string, string>>();

  constructor(
    saved: ByOrigin,
    private readonly redactor: Redactor,
  ) {
    this.#present = { ...saved };
  }

  get present(): ByOrigin {
    return Object.fromEntries(Object.entries(this.#present).filter(([, items]) => Object.keys(items).length > 0));
  }

  /** Seeds each origin on the tab's first visit only: seeding again would undo a logout or a rotation. */
  async seed(page: Page): Promise<ByOrigin> {
    const { present } = this;
    for (const [origin, items] of Object.entries(present)) {
      const script = await page.addInitScript(callOf(seedSession, origin, items));
      this.#seenIn(page).set(origin, JSON.stringify(items));
      const withdraw = (frame: { url(): string }): void => {
        if (!frame.url().startsWith(`${origin}/`)) return;
        page.off('framenavigated', withdraw);
        script.dispose().catch(ignore);
      };
      page.on('framenavigated', withdraw);
    }
    return present;
  }

  /** Teaches the redactor what a tab stores. The tab whose sessionStorage changed last has the present one. */
  async read(tab: Tab): Promise<PageStorage | undefined> {
    if (!tab.page.url().startsWith('http')) return undefined;
    const storage = await bounded(tab.evaluate<PageStorage>(callOf(readStorage)), READ_MS);
    if (!storage) return undefined;
    for (const [name, value] of [...Object.entries(storage.session), ...storage.others])
      this.redactor.learn(name, value);

    const seen = this.#seenIn(tab.page);
    const now = JSON.stringify(storage.session);
    if (!tab.isInternal && now !== (seen.get(storage.origin) ?? '{}')) this.#present[storage.origin] = storage.session;
    seen.set(storage.origin, now);
    return storage;
  }

  /** A page of our own may have spent a single-use token. The other tabs get its successor. */
  async handBack(internalPage: Tab, seeded: ByOrigin, tabs: Tab[]): Promise<void> {
    const storage = await this.read(internalPage);
    if (!storage) return;
    const { origin, session } = storage;
    const changes = Object.entries(session)
      .map(([name, now]): [string, string | null, string] => [name, seeded[origin]?.[name] ?? null, now])
      .filter(([, old, now]) => old !== now && (old !== null || this.redactor.contains(now)));
    if (changes.length === 0) return;
    this.#present[origin] = {
      ...this.#present[origin],
      ...Object.fromEntries(changes.map(([name, , now]) => [name, now])),
    };
    await bounded(Promise.all(tabs.map((tab) => tab.evaluate(callOf(replaceInSession, origin, changes)))), READ_MS);
  }

  #seenIn(page: Page): Map<string, string> {
    return cached(this.#lastSeen, page, () => new Map());
  }
}
