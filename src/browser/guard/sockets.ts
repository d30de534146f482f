import type { Circumstances } from './classify.js';
import type { ContextPlan } from '../guarded.js';
import type { Sent } from './outgoing.js';
import { limitConsole } from '../console-limit.js';
import { listeningKind } from './socket-keepalive.js';
import { type FrameQuestion, holdFrames, SOCKET_BINDING } from './socket-script.js';
import { callOf, type TargetSession } from '../chromium/target-session.js';
import type { RequestSource } from '../chromium/targets.js';

type After = NonNullable<Circumstances['after']>;

const MAX_REMEMBERED = 200;
/** Every frame that could be refused although any write is allowed. */
const SUSPECT = 'log|sign|pass|pwd|session|revoke|invalidate|auth|abmelden|deconnexion';

/** Heartbeats differ in their clock and their counter. */
const shapeOf = (frame: string): string => frame.replace(/\d{10,}|(?<="(?:seq|ref|ts|t|time)":"?)[\d.]+/g, '0');

/**
 * Decides which WebSocket frames answer a user's action. From the first action in a document until the next document,
 * all do: a save may be debounced by any length of time.
 */
export class Sockets {
  /** For each tab with an action in its present document: since when, and whether the last led to another view. */
  readonly #acted = new Map<string, { since: number; hasNavigated: () => boolean }>();
  readonly #sentOnLoad = new Set<string>();
  /** The script for pages and workers. A capture has none. */
  readonly script: string | undefined;

  constructor(
    { policy, site }: ContextPlan,
    private readonly admits: (sent: Sent, rootId: string, after: After) => boolean,
  ) {
    if (policy === 'capture') return;
    const hasFrameRules = [...policy.logout, ...policy.drop].some(({ method, body }) =>
      method ? /^(ws|\*)$/i.test(method) : body,
    );
    this.script = callOf(
      holdFrames,
      SOCKET_BINDING,
      policy.writes === 'any' && !hasFrameRules ? SUSPECT : '',
      site.origins,
    );
  }

  /** `since` is 0 for an action that is heard of only afterwards. */
  actionIn(tabId: string, since: number, hasNavigated: () => boolean): void {
    this.#acted.set(tabId, { since: this.#acted.get(tabId)?.since ?? since, hasNavigated });
  }

  newDocumentIn(tabId: string): void {
    this.#acted.delete(tabId);
  }

  /** A shared or service worker belongs to no tab, and may be answering an action in any. */
  answer(question: string, tabId: string, isShared = false): boolean {
    const { url, body, at } = JSON.parse(question) as FrameQuestion;
    const actions = [...this.#acted].filter(([id, { since }]) => (isShared || id === tabId) && !(at < since));
    const socket = url.replace(/\?.*/, '');
    const shape = `${socket} ${shapeOf(body)}`;
    const kind = listeningKind(body);
    const listening = kind && `${socket} listens ${kind}`;
    if (actions.length === 0 && this.#sentOnLoad.size < MAX_REMEMBERED && body.length < 2000)
      this.#sentOnLoad.add(shape).add(listening ?? shape);
    // A user may join or subscribe too. It is the page's doing if it did the like unasked, and now shows another view.
    const listensAnew =
      listening !== undefined && this.#sentOnLoad.has(listening) && actions.some(([, one]) => one.hasNavigated());
    const after = actions.length === 0 || this.#sentOnLoad.has(shape) || listensAnew ? 'load' : 'action';
    return this.admits({ method: 'WS', url, headers: {}, body, kind: 'other' }, tabId, after);
  }

  watchWorker(session: TargetSession, source: RequestSource, isShared: boolean): void {
    const { script } = this;
    if (!script) return;
    session.on('Runtime.bindingCalled', ({ payload }: { payload: string }) => {
      try {
        const admitted = this.answer(payload, source.rootId, isShared);
        void session.evaluate(`__qaAnswer(${Number((JSON.parse(payload) as FrameQuestion).id)}, ${admitted})`);
      } catch {
        // Without an answer the frame is never sent.
      }
    });
    // A worker that the browser stops and starts again keeps its target, but not its globals.
    const install = (): void => {
      void session.send('Runtime.addBinding', { name: SOCKET_BINDING });
      void session.evaluate(`${script};\n${callOf(limitConsole)}`);
    };
    session.on('Inspector.targetReloadedAfterCrash', () => {
      install();
      void session.send('Runtime.runIfWaitingForDebugger');
    });
    install();
  }
}
