import type { Page } from 'playwright';
import type { AgentPageSession } from '../../proof/session/agent-page-session.js';
import { everyNode, type SnapshotNode, takeSnapshot } from '../../proof/session/snapshot.js';

import type { Redactor } from '../../redact/redactor.js';
import { findInOutline, outlineChanges, outlineOf, renderOutline, type OutlineNode } from './outline.js';

const PAGE_LIMIT = 12_000;
const GONE_LIMIT = 600;
const FIELD_MS = 3000;
const SNAPSHOT_MS = 20_000;

/** Shows the page to an agent in few bytes: bounded, and after an action only what changed. */
export class PageView {
  private shown: { page: Page; url: string; outline: OutlineNode[] } | undefined;

  constructor(
    private readonly session: AgentPageSession,
    private readonly redactor: Redactor,
    private readonly learnSecrets: () => Promise<void>,
  ) {}

  async whole(): Promise<string> {
    this.shown = undefined;
    return this.changes();
  }

  async changes(): Promise<string> {
    const { page } = this.session;
    const [outline, title] = await Promise.all([this.outline(), page.title()]);
    const before = this.shown;
    this.shown = { page, url: page.url(), outline };
    const header = `Page: ${page.url()} ${JSON.stringify(title)}`;
    const whole = `${header}\n${renderOutline(outline, PAGE_LIMIT) || '(the page is empty)'}`;
    const changes = before?.page === page ? outlineChanges(before.outline, outline) : undefined;
    if (!changes) return whole;

    const parts = [
      changes.added.length > 0 &&
        `New or changed (all else, and its refs, as before):\n${renderOutline(changes.added, PAGE_LIMIT)}`,
      changes.gone.length > 0 && `Gone:\n${renderOutline(changes.gone, GONE_LIMIT)}`,
    ].filter(Boolean);
    const brief = `${header}\n${parts.join('\n') || 'Nothing changed in the snapshot.'}`;
    return brief.length < whole.length * 0.7 || parts.length === 0 ? brief : whole;
  }

  async part(target: string): Promise<string> {
    const snapshot = await takeSnapshot(this.session.locate(target), SNAPSHOT_MS);
    // Only the refs of the latest snapshot resolve, so take the whole page again.
    await this.session.snapshot(SNAPSHOT_MS);
    return renderOutline(await this.read(snapshot), PAGE_LIMIT);
  }

  async find(text: string): Promise<string> {
    const found = findInOutline(await this.outline(), text);
    return renderOutline(found, PAGE_LIMIT / 2) || `The snapshot has no ${JSON.stringify(text)}.`;
  }

  private async outline(): Promise<OutlineNode[]> {
    return this.read(await this.session.snapshot(SNAPSHOT_MS));
  }

  // Secrets go before anything is cut, since half a secret would no longer be recognised.
  private async read(snapshot: SnapshotNode[]): Promise<OutlineNode[]> {
    await Promise.all([this.hidePasswords(snapshot), this.learnSecrets()]);
    const outline = outlineOf(snapshot);
    for (const node of everyNode(outline)) node.line = this.redactor.redact(node.line);
    return outline;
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
