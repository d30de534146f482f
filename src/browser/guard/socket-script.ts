export const SOCKET_BINDING = '__qaFrame';

export interface FrameQuestion {
  id: number;
  url: string;
  body: string;
  /** When the app sent it. Under load the question can arrive much later, even after the frame itself. */
  at: number;
}

/**
 * Runs in pages and workers, where DevTools cannot stop a WebSocket frame. Each frame waits, in order, for the guard's
 * answer. Where any write is allowed, only a frame that matches `hold` waits, so that the last one before a
 * navigation is not lost.
 */
export function holdFrames(binding: string, hold: string, origins: string[]): void {
  const scope = globalThis as unknown as Record<string, unknown>;
  if (scope.__qaAnswer || typeof WebSocket === 'undefined') return;
  // These would be a way around. Apps that use them fall back to WebSocket.
  delete scope.WebSocketStream;
  delete scope.WebTransport;

  const waiting = new Map<number, (admitted: boolean) => void>();
  let lastId = 0;
  // Taken before anything can set the page's clock.
  const now = Date.now.bind(Date);
  Object.defineProperty(scope, '__qaAnswer', {
    value(id: number, admitted: boolean) {
      waiting.get(id)?.(admitted);
      waiting.delete(id);
    },
  });
  const ask = (url: string, body: string): Promise<boolean> =>
    new Promise((resolve) => {
      const id = ++lastId;
      waiting.set(id, resolve);
      // A page's binding returns the answer. A worker's returns nothing, and the answer comes through __qaAnswer.
      const answer = (scope[binding] as (question: string) => Promise<boolean> | undefined)(
        JSON.stringify({ id, url, body, at: now() }),
      );
      void answer?.then((admitted) => (scope.__qaAnswer as (id: number, admitted: boolean) => void)(id, admitted));
    });

  const queues = new WeakMap<WebSocket, Promise<void>>();
  const enqueue = (socket: WebSocket, turn: Promise<boolean>, run: () => void): void => {
    const queue = Promise.all([turn, queues.get(socket)])
      .then(([admitted]) => (admitted ? run() : undefined))
      .catch(() => undefined)
      .finally(() => queues.get(socket) === queue && queues.delete(socket));
    queues.set(socket, queue);
  };

  const held = new RegExp(hold, 'i');
  const [send, close] = [Reflect.get(WebSocket.prototype, 'send'), Reflect.get(WebSocket.prototype, 'close')];

  WebSocket.prototype.send = function (data) {
    if (this.readyState !== WebSocket.OPEN) return send.call(this, data);
    if (data instanceof Blob) {
      return enqueue(
        this,
        data.text().then((body) => ask(this.url, body)),
        () => send.call(this, data),
      );
    }
    // The app may reuse its buffer as soon as this returns.
    const view = data instanceof ArrayBuffer ? new Uint8Array(data) : data;
    const copy = ArrayBuffer.isView(view)
      ? new Uint8Array(view.buffer, view.byteOffset, view.byteLength).slice()
      : `${view as string}`;
    const body = typeof copy === 'string' ? copy : new TextDecoder().decode(copy);
    const turn = ask(this.url, body);
    const isOwn = origins.includes(new URL(this.url.replace(/^ws/, 'http')).origin);
    if (isOwn && !held.test(body) && !queues.has(this)) send.call(this, copy);
    else enqueue(this, turn, () => send.call(this, copy));
  };

  WebSocket.prototype.close = function (code, reason) {
    if (queues.has(this)) enqueue(this, Promise.resolve(true), () => close.call(this, code, reason));
    else close.call(this, code, reason);
  };
}
