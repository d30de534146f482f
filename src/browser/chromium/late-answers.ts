import type { BrowserType } from 'playwright';

/** Not public. Playwright's version is pinned, and a test holds it. */
interface Connection {
  dispatch(message: { id?: number }): void;
  _callbacks: Map<number | undefined, { reject(error: Error): void }>;
}

const mended = new WeakSet<Connection>();

/**
 * Playwright holds a call's answer back while it takes the trace's snapshot. If the page closes meanwhile, the answer
 * names a response or an element that is gone, and reading it throws where nobody can catch it. This fails the call.
 */
export function surviveLateAnswers(type: BrowserType): void {
  const { _connection: connection } = type as unknown as { _connection: Connection };
  if (mended.has(connection)) return;
  mended.add(connection);
  const dispatch = connection.dispatch.bind(connection);
  connection.dispatch = (message) => {
    const call = connection._callbacks.get(message.id);
    try {
      dispatch(message);
    } catch (cause) {
      if (!call) throw cause;
      call.reject(new Error('Target page, context or browser has been closed', { cause }));
    }
  };
}
