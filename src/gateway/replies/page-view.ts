import type { Page } from 'playwright';
import { ambiguous, noElement } from '../../proof/checks/aim.js';
import type { AgentPageSession } from '../../proof/session/agent-page-session.js';
import { everyNode, type SnapshotNode, takeSnapshot } from '../../proof/session/snapshot.js';

import type { Redactor } from '../../redact/redactor.js';
import { Digest } from './digest.js';
import { addIcons } from './icons.js';
import {
  findInOutline,
  outlineChanges,
  outlineOf,
  overlayOf,
  resolveLinks,
  renderOutline,
  type OutlineNode,
} from './outline.js';

const PAGE_LIMIT = 12_000;
/** A longer first page comes in brief, as every later request repeats it. On a shorter one, to ask for refs would cost more. */
const FIRST_PAGE_WITH_REFS = 6000;
const GONE_LIMIT = 600;
const FIELD_MS = 3000;
const SNAPSHOT_MS = 20_000;

interface Shown {
  page: Page;
  outline: OutlineNode[];
}

/** Shows the page to an agent in few bytes: bounded, and after an action only what changed. */
export class PageView {
  /** While a whole case is being taken, its steps show no page. */
  isHeldBack = false;
  /** The agent sends whole cases and aims by selector, so a digest of a page serves it. */
  isBrief = false;
  /** The page is for the ticket's prompt. */
  isFirst = false;
  private title = '';
  private url = '';
  private shown: Shown | undefined;
  /** What was shown before a dialog or a menu covered it. */
  private behind: Shown | undefined;
  private readonly digest = new Digest();

  constructor(
    private readonly session: AgentPageSession,
    private readonly redactor: Redactor,
    private readonly learnSecrets: () => Promise<void>,
  ) {}

  /** Within a case it is a digest. Asked for by itself it has every ref, and so do the pages that follow. */
  async whole(): Promise<string> {
    this.shown = this.behind = undefined;
    this.isBrief &&= this.isHeldBack;
    return this.changes();
  }

  /** Empty if the agent has been told it last. */
  newAddress(): string {
    return this.session.page.url() === this.url ? '' : this.address();
  }

  async changes(): Promise<string> {
    const { page } = this.session;
    const [all, title] = await Promise.all([this.outline(), page.title()]);
    const inFront = overlayOf(all);
    const outline = inFront ?? all;
    const before = inFront ? this.behind && this.shown : (this.behind ?? this.shown);
    const isUncovered = !inFront && this.behind !== undefined;
    this.behind = inFront && (this.behind ?? this.shown);
    this.shown = { page, outline };
    const header = this.isBrief && title === this.title ? this.address() : `${this.address()} ${JSON.stringify(title)}`;
    this.title = title;
    const covered = inFront ? '\nIn front of the page, which is covered:' : '';
    const isLongFirst = this.isFirst && renderOutline(outline, PAGE_LIMIT).length > FIRST_PAGE_WITH_REFS;
    const lines = renderOutline(this.isBrief || isLongFirst ? this.digest.of(outline) : outline, PAGE_LIMIT);
    const whole = `${header}${covered}\n${lines || '(the page is empty)'}`;
    this.digest.remember(outline, lines);
    if (isLongFirst) {
      // The next reply cannot refer to refs that were never given.
      this.shown = this.behind = undefined;
      return `${whole}\n(In brief. Should you need refs, browser_snapshot has them.)`;
    }
    const changes = before?.page === page ? outlineChanges(before.outline, outline) : undefined;
    if (!changes) return whole;

    const parts = [
      changes.added.length > 0 &&
        `New or changed (all else, and its refs, as before):\n${renderOutline(changes.added, PAGE_LIMIT)}`,
      changes.gone.length > 0 && `Gone:\n${renderOutline(changes.gone, GONE_LIMIT)}`,
    ].filter(Boolean);
    const same = isUncovered ? 'The page is no longer covered, and is as before.' : 'Nothing changed in the snapshot.';
    const brief = `${header}\n${parts.join('\n') || same}`;
    return parts.length === 0 || brief.length < whole.length * 0.7 ? brief : whole;
  }

  async part(target: string): Promise<string> {
    const locator = this.session.locate(target);
    const count = await locator.count();
    if (count !== 1) throw count === 0 ? noElement(target) : ambiguous(target, count);
    const snapshot = await takeSnapshot(locator, SNAPSHOT_MS);
    // Only the refs of the latest snapshot resolve, so take the whole page again.
    await this.session.snapshot(SNAPSHOT_MS);
    const outline = await this.read(snapshot);
    // The agent asked to see this part, so none of it is left out as seen before.
    return renderOutline(this.isHeldBack ? this.digest.of(outline, false) : outline, PAGE_LIMIT);
  }

  async find(text: string): Promise<string> {
    const found = findInOutline(await this.outline(), text);
    return renderOutline(found, PAGE_LIMIT / 2) || `The snapshot has no ${JSON.stringify(text)}.`;
  }

  /** In brief it is a path, for as long as the origin stays. */
  private address(): string {
    const [before, url] = [URL.parse(this.url)?.origin, this.session.page.url()];
    this.url = url;
    return `Page: ${this.isBrief && url.startsWith(`${before}/`) ? url.slice(before!.length) : url}`;
  }

  private async outline(): Promise<OutlineNode[]> {
    return this.read(await this.session.snapshot(SNAPSHOT_MS));
  }

  // Secrets go before anything is cut, since half a secret would no longer be recognised.
  private async read(snapshot: SnapshotNode[]): Promise<OutlineNode[]> {
    await Promise.all([this.hidePasswords(snapshot), addIcons(this.session, snapshot), this.learnSecrets()]);
    this.hideSplitSecrets(snapshot);
    resolveLinks(snapshot, this.session.page.url());
    const outline = outlineOf(snapshot);
    for (const node of everyNode(outline)) node.line = this.redactor.redact(node.line);
    return outline;
  }

  /** A highlight cuts a text into several nodes, none of which holds the whole secret. */
  private hideSplitSecrets(snapshot: SnapshotNode[]): void {
    const leaves = everyNode(snapshot).filter(({ children, text, name }) => children.length === 0 && (text ?? name));
    const pieces = this.redactor.redactPieces(leaves.map(({ text, name }) => text ?? name!));
    leaves.forEach((leaf, at) => (leaf[leaf.text === undefined ? 'name' : 'text'] = pieces[at]));
  }

  private async hidePasswords(snapshot: SnapshotNode[]): Promise<void> {
    const filled = everyNode(snapshot).filter(({ role, text }) => role === 'textbox' && text);
    const isPlain = async ({ ref }: SnapshotNode): Promise<boolean> =>
      ref !== undefined &&
      this.session
        .locate(ref)
        .evaluate((field) => !field.matches('input[type=password]'), undefined, { timeout: FIELD_MS })
        .catch(() => false);
    await Promise.all(filled.map(async (node) => (await isPlain(node)) || (node.text = '(hidden)')));
  }
}
