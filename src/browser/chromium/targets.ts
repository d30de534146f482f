import { EventEmitter, once } from 'node:events';
import type { CDPSession } from 'playwright';
import { ignore, noteTimeout } from '../bounded.js';
import { TargetSession } from './target-session.js';

/** Where a request comes from. */
export interface RequestSource {
  contextId: string;
  /** The tab's target, or the worker's own if it belongs to no tab. */
  rootId: string;
  isTab: boolean;
}

interface TargetInfo {
  targetId: string;
  type: string;
  url: string;
  browserContextId?: string;
  parentFrameId?: string;
  openerId?: string;
}

interface FrameTree {
  frame: { id: string };
  childFrames?: FrameTree[];
}

/** A frame is announced by its renderer and its first request by the browser, in either order. */
const ANNOUNCEMENT_MS = 10_000;

/** Knows which context each tab, frame and worker of a browser belongs to. */
export class Targets {
  /** Entries outlive their frames, as a keepalive request does, and go with their context. */
  readonly #sources = new Map<string, RequestSource>();
  readonly #announced = new EventEmitter().setMaxListeners(0);
  readonly #byTarget = new Map<string, Promise<TargetSession | undefined>>();
  readonly #bySession = new Map<string, TargetSession>();
  readonly #blankPopups = new Set<string>();

  constructor(
    private readonly cdp: CDPSession,
    private readonly onWorker: (session: TargetSession, source: RequestSource, isShared: boolean) => void,
  ) {
    cdp.on('Target.targetCreated', ({ targetInfo }) => this.#add(targetInfo));
    cdp.on('Target.targetDestroyed', ({ targetId }) => {
      this.#byTarget.delete(targetId);
      this.#blankPopups.delete(targetId);
    });
    cdp.on('Target.receivedMessageFromTarget', ({ sessionId, message }) =>
      this.#bySession.get(sessionId)?.receive(message),
    );
    cdp.on('Target.detachedFromTarget', ({ sessionId }) => {
      this.#bySession.get(sessionId)?.end();
      this.#bySession.delete(sessionId);
    });
  }

  async sourceOf(frameId: string): Promise<RequestSource | undefined> {
    if (!this.#sources.has(frameId)) {
      await once(this.#announced, frameId, { signal: AbortSignal.timeout(ANNOUNCEMENT_MS) }).catch(() =>
        noteTimeout('a frame to be announced', ANNOUNCEMENT_MS),
      );
    }
    return this.#sources.get(frameId);
  }

  async sessionOf(targetId: string): Promise<TargetSession | undefined> {
    return this.#byTarget.get(targetId);
  }

  /** A popup whose first navigation was refused would stay behind as an empty tab. */
  async closeIfBlankPopup(targetId: string): Promise<void> {
    if (this.#blankPopups.has(targetId)) await this.cdp.send('Target.closeTarget', { targetId }).catch(ignore);
  }

  /** The browser is gone, and nobody may wait for its answers. */
  end(): void {
    for (const session of this.#bySession.values()) session.end();
    this.#byTarget.clear();
  }

  forget(contextId: string): void {
    for (const [id, source] of this.#sources) if (source.contextId === contextId) this.#sources.delete(id);
  }

  #announce(id: string, source: RequestSource): void {
    if (this.#sources.has(id)) return;
    this.#sources.set(id, source);
    this.#announced.emit(id);
  }

  #add({ targetId, type, browserContextId, parentFrameId, openerId }: TargetInfo): void {
    if (!browserContextId || !/^(page|iframe|(shared_|service_)?worker)$/.test(type)) return;
    const rootId = this.#sources.get(parentFrameId ?? targetId)?.rootId ?? targetId;
    const source = { contextId: browserContextId, rootId, isTab: type === 'page' };
    this.#announce(targetId, source);
    if (type === 'page' && openerId) this.#blankPopups.add(targetId);

    const attached = this.cdp.send('Target.attachToTarget', { targetId, flatten: false }).then(({ sessionId }) => {
      const session = new TargetSession(this.cdp, sessionId);
      this.#bySession.set(sessionId, session);
      if (type.endsWith('worker')) this.onWorker(session, source, !this.#sources.get(rootId)?.isTab);
      else this.#followFrames(session, targetId, { ...source, isTab: false });
      return session;
    });
    this.#byTarget.set(targetId, attached.catch(ignore));
  }

  #followFrames(session: TargetSession, targetId: string, source: RequestSource): void {
    const sawFrame = ({ id, url }: { id: string; url?: string }): void => {
      this.#announce(id, source);
      if (id === targetId && url?.startsWith('http')) this.#blankPopups.delete(targetId);
    };
    const walk = ({ frame, childFrames }: FrameTree): void => {
      sawFrame(frame);
      childFrames?.forEach(walk);
    };
    session.on('Page.frameAttached', ({ frameId }: { frameId: string }) => sawFrame({ id: frameId }));
    session.on('Page.frameNavigated', walk);
    void session.send('Page.enable');
    void session.send<{ frameTree: FrameTree }>('Page.getFrameTree').then((reply) => reply && walk(reply.frameTree));
  }
}
