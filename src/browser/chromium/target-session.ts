import { EventEmitter } from 'node:events';
import type { CDPSession } from 'playwright';
import { ignore } from '../bounded.js';

interface Message {
  id?: number;
  method?: string;
  params?: unknown;
  result?: unknown;
}

/** A call of `script` as source text. tsx wraps named functions in `__name`, which pages do not have. */
export function callOf<A extends unknown[]>(script: (...args: A) => unknown, ...args: A): string {
  return `((__name) => (${script.toString()})(...${JSON.stringify(args)}))((named) => named)`;
}

/**
 * Our own DevTools session with one page, frame or worker, tunnelled through the browser's session. Playwright offers
 * none for workers, and a call made here costs no snapshot in the context's trace.
 */
export class TargetSession extends EventEmitter {
  /** While a dialog is open, the page answers nothing. */
  hasDialog = false;
  readonly #waiting = new Map<number, (result: unknown) => void>();
  #lastId = 0;

  constructor(
    private readonly browser: CDPSession,
    private readonly sessionId: string,
  ) {
    super();
    this.setMaxListeners(0);
    this.on('Page.javascriptDialogOpening', () => (this.hasDialog = true));
    this.on('Page.javascriptDialogClosed', () => (this.hasDialog = false));
  }

  /** Resolves to undefined if the target refuses the call or is gone. */
  send<T>(method: string, params: object = {}): Promise<T | undefined> {
    const id = ++this.#lastId;
    const answer = new Promise((resolve) => this.#waiting.set(id, resolve));
    this.browser
      .send('Target.sendMessageToTarget', {
        sessionId: this.sessionId,
        message: JSON.stringify({ id, method, params }),
      })
      .catch(() => this.#answer(id, undefined));
    return answer as Promise<T | undefined>;
  }

  async evaluate<T>(expression: string): Promise<T | undefined> {
    if (this.hasDialog) return undefined;
    let interrupt: () => void = ignore;
    const interrupted = new Promise<undefined>((resolve) => (interrupt = () => resolve(undefined)));
    this.on('Page.javascriptDialogOpening', interrupt);
    const call = { expression, awaitPromise: true, returnByValue: true, silent: true };
    const reply = await Promise.race([
      this.send<{ result: { value?: T }; exceptionDetails?: unknown }>('Runtime.evaluate', call),
      interrupted,
    ]);
    this.off('Page.javascriptDialogOpening', interrupt);
    return reply?.exceptionDetails ? undefined : reply?.result.value;
  }

  receive(text: string): void {
    const { id, method, params, result } = JSON.parse(text) as Message;
    if (id !== undefined) this.#answer(id, result);
    else if (method) this.emit(method, params);
  }

  end(): void {
    for (const id of this.#waiting.keys()) this.#answer(id, undefined);
  }

  #answer(id: number, result: unknown): void {
    this.#waiting.get(id)?.(result);
    this.#waiting.delete(id);
  }
}
