import type { Locator, Page } from 'playwright';
import type { Guarded } from '../browser/guarded.js';
import { offTrace } from '../browser/off-trace.js';
import type { Redactor } from '../redact/redactor.js';
import { NAMING_SCRIPT } from './durable.js';
import { PastRefs } from './past-refs.js';
import { Scene } from './scene.js';
import { type Framing, takeScreenshot } from './screenshot.js';
import { refIn, selectorOf } from './selector.js';
import { PLACEHOLDER, type Variables } from './variables.js';
import { clip, hasWords, tidy } from './words.js';

export interface StageOptions {
  checkMs: number;
  variables: Variables;
  redactor: Redactor;
  /** The next absolute .jpg path. */
  screenshotPath(): string;
}

/** What live runs and replays share: a scene, with what it takes to talk to an agent and to keep evidence. */
export class Stage extends Scene {
  declare readonly options: StageOptions;
  readonly pastRefs = new PastRefs();
  /** Filled texts, and how the agent wrote them. The recorder empties it. */
  readonly templates = new Map<string, string>();
  /** A picture of each toast while it showed, by sighting. */
  readonly glimpses = new Map<string, string>();
  readonly #told = new Set<string>();
  #dialogsTold = 0;

  /** Call before the first `goto`. */
  static async open(guarded: Guarded, page: Page, options: StageOptions): Promise<Stage> {
    const stage = new Stage(guarded, page, options);
    await offTrace(page, () =>
      Promise.all([stage.attach(), guarded.context.addInitScript(NAMING_SCRIPT), page.evaluate(NAMING_SCRIPT)]),
    );
    return stage;
  }

  override fill(text: string): string {
    for (const one of [text, ...(text.match(PLACEHOLDER) ?? [])]) {
      if (super.fill(one) !== one) this.templates.set(super.fill(one), one);
    }
    return super.fill(text);
  }

  /** A snapshot ref, or a CSS or Playwright selector, or a `getBy…` chain. */
  locate(refOrSelector: string): Locator {
    const ref = refIn(refOrSelector);
    return ref ? this.page.getByRef(ref) : this.page.locator(selectorOf(this.fill(refOrSelector)));
  }

  /** The page as an agent sees it, unredacted. Take snapshots here, so that refs of what vanishes can be checked. */
  async snapshot(options: { timeout?: number } = {}): Promise<string> {
    const snapshot = await this.page.ariaSnapshot({ ...options, mode: 'ai' });
    this.pastRefs.remember(snapshot);
    return snapshot;
  }

  /** Since the last call: alerts, and messages that showed and vanished or may soon. */
  async news(): Promise<string[]> {
    const hasTimers = (): Promise<boolean> =>
      this.page.evaluate(() => __qa.flush().then(() => __qa.timers().length > 0));
    // With no timer to take it away, a message stays, and the snapshot shows it.
    const mayVanish = !this.dialog && (await this.ask(hasTimers()).catch(() => false));
    const say = (text: string): string => JSON.stringify(clip(this.options.redactor.redact(tidy(text))));
    const alerts = this.dialogs.slice(this.#dialogsTold).filter(({ type }) => type === 'alert');
    this.#dialogsTold = this.dialogs.length;
    const fresh = [...this.sightings.values()].filter(
      ({ id, notice, replaced, until }) =>
        notice && !replaced && (mayVanish || until !== undefined) && !this.#told.has(id),
    );
    for (const { id } of fresh) this.#told.add(id);
    const showing = fresh.filter(({ until, page }) => until === undefined && page === this.page);
    const picture = showing.length > 0 ? await this.screenshot() : undefined;
    if (picture) for (const { id } of showing) this.glimpses.set(id, picture);
    // A toast is seen together with its container and its parts.
    const distinct = fresh.filter(({ text }, at) =>
      fresh.every((other, index) => index === at || !hasWords(other.text, text) || (other.text === text && index > at)),
    );
    return [
      ...alerts.slice(-5).map(({ text }) => `An alert said ${say(text)}, and was accepted.`),
      ...distinct
        .slice(-5)
        .map(({ text, until }) => `A message ${until === undefined ? 'shows' : 'showed and vanished'}: ${say(text)}`),
    ];
  }

  /** A JPEG with password fields and any visible known secret covered. Undefined if the page cannot be pictured. */
  async screenshot(framing: Framing = {}): Promise<string | undefined> {
    if (this.dialog) return undefined;
    const taking = takeScreenshot(this.page, this.options.redactor, () => this.options.screenshotPath(), framing);
    return this.ask(taking).catch(() => undefined);
  }
}
