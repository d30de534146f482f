import { mkdir, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { Locator, Page } from 'playwright';
import type { Box } from '../../box.js';
import type { Guarded } from '../../browser/guarded.js';
import { offTrace } from '../../browser/trace/off-trace.js';
import type { Redactor } from '../../redact/redactor.js';
import { NAMING_SCRIPT } from '../locators/durable.js';
import { everyNode, type SnapshotNode, takeSnapshot } from './snapshot.js';
import { boxOfWords, markOf } from './marks.js';
import { PageSession, type TransientText, type PageSessionOptions } from './page-session.js';
import { type Framing, takeScreenshot } from './screenshot.js';
import { refIn, selectorOf } from '../locators/selector.js';
import { filledTarget, quotedWordsIn } from '../locators/quotes.js';
import { PLACEHOLDER } from '../text/variables.js';
import { clip, hasWords, tidy } from '../text/words.js';

export interface AgentPageSessionOptions extends PageSessionOptions {
  redactor: Redactor;
  /** The next absolute .jpg path. */
  screenshotPath(): string;
}

/** What live runs and replays share: a session, with what it takes to talk to an agent and to keep evidence. */
export class AgentPageSession extends PageSession {
  declare readonly options: AgentPageSessionOptions;
  #snapshots: SnapshotNode[][] = [];
  /** Filled texts, and how the agent wrote them. The recorder empties it. */
  readonly templates = new Map<string, string>();
  /** A picture of each toast while it showed, by its id. */
  readonly toastScreenshots = new Map<string, string>();
  /** Where the toast is in that picture. */
  readonly toastMarks = new Map<string, Box>();
  readonly #told = new Set<string>();
  /** Messages that the agent was told of while they showed, and whose going is no news. */
  readonly #showing = new Set<string>();
  #dialogsTold = 0;

  /** Call before the first `goto`. */
  static async open(guarded: Guarded, page: Page, options: AgentPageSessionOptions): Promise<AgentPageSession> {
    const session = new AgentPageSession(guarded, page, options);
    await session.attach();
    return session;
  }

  override async attach(): Promise<void> {
    const { host, page } = this;
    await offTrace(page, () =>
      Promise.all([super.attach(), host.context.addInitScript(NAMING_SCRIPT), page.evaluate(NAMING_SCRIPT)]),
    );
  }

  override fill(text: string): string {
    for (const one of [text, ...(text.match(PLACEHOLDER) ?? [])]) {
      if (super.fill(one) !== one) this.templates.set(super.fill(one), one);
    }
    return super.fill(text);
  }

  fillTarget(text: string): string {
    const filled = filledTarget(text, (name) => this.fill(name));
    // Each of these is stored as a text of its own.
    for (const words of quotedWordsIn(text)) this.fill(words);
    if (filled !== text) this.templates.set(filled, text);
    return filled;
  }

  /** A snapshot ref, or a CSS or Playwright selector, or a `getBy…` chain. */
  locate(refOrSelector: string): Locator {
    const ref = refIn(refOrSelector);
    return ref ? this.page.getByRef(ref) : this.page.locator(selectorOf(this.fillTarget(refOrSelector)));
  }

  /** The page as an agent sees it, unredacted. Take snapshots here, so that refs of what vanishes can be checked. */
  async snapshot(timeout?: number): Promise<SnapshotNode[]> {
    const snapshot = await takeSnapshot(this.page, timeout);
    if (!isDeepStrictEqual(snapshot, this.#snapshots[0])) this.#snapshots = [snapshot, ...this.#snapshots.slice(0, 3)];
    return snapshot;
  }

  /** What the latest snapshots said of a ref, so that it can still be understood once its element has gone. */
  pastRef(ref: string): { role: string; name?: string; texts: string[] } | undefined {
    const node = everyNode(this.#snapshots.flat()).find((one) => one.ref === ref);
    return node && { ...node, texts: everyNode([node]).flatMap(({ text, name }) => text ?? name ?? []) };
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
    const untold = [...this.transients.values()].filter(
      ({ id, notice, replaced, until }) =>
        notice && !replaced && (mayVanish || until !== undefined) && !this.#told.has(id),
    );
    const fresh = untold.filter(({ isPart }) => !isPart);
    for (const { id } of fresh) this.#told.add(id);
    const shows = ({ until, page }: TransientText): boolean => until === undefined && page === this.page;
    const unpictured = untold.filter((one) => shows(one) && !this.toastScreenshots.has(one.id));
    if (unpictured.length > 0) await this.pictureMessages(unpictured, this.screenshot());
    const isOld = ({ text, until }: TransientText): boolean => until !== undefined && this.#showing.delete(text);
    const news = fresh.filter((one) => !isOld(one));
    for (const { text } of fresh.filter(shows)) this.#showing.add(text);
    // A toast is seen together with its container and its parts.
    const distinct = news.filter(({ text }, at) =>
      news.every((other, index) => index === at || !hasWords(other.text, text) || (other.text === text && index > at)),
    );
    return [
      ...alerts.slice(-5).map(({ text }) => `An alert said ${say(text)}, and was accepted.`),
      ...distinct
        .slice(-5)
        .map(({ text, until }) => `A message ${until === undefined ? 'shows' : 'showed and vanished'}: ${say(text)}`),
    ];
  }

  /** Keeps a picture of the window as that of some messages. One is marked only if it outlasted the taking. */
  async pictureMessages(messages: TransientText[], taking: Promise<string | undefined>): Promise<void> {
    const finding = messages
      .slice(-5)
      .map(async ({ id, text }) => ({ id, box: await boxOfWords(this.page, text.split('\n')[0]!) }));
    const found = this.ask(Promise.all(finding)).catch(() => []);
    const screenshot = await taking;
    const [taken, window] = [Date.now(), this.page.viewportSize()];
    if (!screenshot) return;
    for (const { id } of messages) this.toastScreenshots.set(id, screenshot);
    await this.ask(this.page.evaluate(() => __qa.flush())).catch(() => undefined);
    for (const { id, box } of await found) {
      const outlasted = (this.transients.get(id)?.until ?? Infinity) >= taken;
      const mark = window && outlasted && markOf(box, { x: 0, y: 0, ...window });
      if (mark) this.toastMarks.set(id, mark);
    }
  }

  /** A JPEG with password fields and any visible known secret covered. Undefined if the page cannot be pictured. */
  async screenshot(framing: Framing = {}): Promise<string | undefined> {
    if (this.dialog) return undefined;
    const taking = takeScreenshot(this.page, this.options.redactor, framing).then((image) => this.keep(image));
    return this.ask(taking).catch(() => undefined);
  }

  /** Writes a screenshot that shows no secret, and gives its path. */
  async keep(image: Buffer): Promise<string> {
    const file = this.options.screenshotPath();
    await mkdir(path.dirname(file), { recursive: true });
    await writeFile(file, image);
    return file;
  }
}
