declare global {
  /** Exists in the browser only. How many things the page has asked of the browser itself, and still waits for. */
  var __qaLocalWork: number | undefined;
  /** Exists in the browser only. For how long such work has gone on without a pause. Undefined: there is none. */
  var __qaLocalWorkMs: number | undefined;
}

/**
 * Runs before the page's own scripts. Counts work on a database, a cache, a file or a key, which no request or timer
 * announces. An app that keeps its login in IndexedDB shows nothing until it has read it.
 */
export function countLocalWork(): void {
  if ('__qaLocalWork' in window) return;
  /** A page that reads in portions lets a few frames pass between them. One that polls leaves far more. */
  const PAUSE_MS = 100;
  const now = Date.now;
  const pending = new Set<unknown>();
  let [beganAt, endedAt] = [0, 0];
  const isBusy = (): boolean => pending.size > 0 || now() - endedAt < PAUSE_MS;
  const begin = (work: unknown): void => {
    if (!isBusy()) beganAt = now();
    pending.add(work);
  };
  const end = (work: unknown): void => {
    if (pending.delete(work)) endedAt = now();
  };
  Object.defineProperty(window, '__qaLocalWork', { get: () => pending.size });
  Object.defineProperty(window, '__qaLocalWorkMs', { get: () => (isBusy() ? now() - beganAt : undefined) });

  type Method = (...args: unknown[]) => unknown;
  type Follow = (result: unknown, self: unknown) => unknown;
  const types = window as unknown as Record<string, { prototype: Record<string, Method> } | undefined>;
  // Taken now, as a later script counts each listener as one of the page's.
  const listen = types.EventTarget!.prototype.addEventListener!;

  const wrap = (type: string, names: string, follow: Follow): void => {
    // A page on plain HTTP lacks some of them.
    const methods = types[type]?.prototype ?? {};
    for (const name of names.split(' ').filter((one) => one in methods)) {
      methods[name] = new Proxy(methods[name]!, {
        apply: (method, self, args: unknown[]) => follow(method.apply(self, args), self),
      });
    }
  };
  const until = (target: unknown, ...ends: string[]): unknown => {
    begin(target);
    for (const type of ends) listen.call(target, type, () => end(target));
    return target;
  };
  // The page gets the derived promise, so a rejection that it does not handle is still reported.
  const untilSettled: Follow = (promise) => {
    begin(promise);
    return (promise as Promise<unknown>).finally(() => end(promise));
  };

  wrap('IDBFactory', 'open deleteDatabase', (request) => until(request, 'success', 'error', 'blocked'));
  wrap('IDBDatabase', 'transaction', (transaction) => until(transaction, 'complete', 'abort'));
  wrap('FileReader', 'readAsText readAsDataURL readAsArrayBuffer', (_, reader) => void until(reader, 'loadend'));
  wrap('Blob', 'text arrayBuffer bytes', untilSettled);
  wrap('CacheStorage', 'open match', untilSettled);
  wrap('Cache', 'match matchAll put', untilSettled);
  wrap('SubtleCrypto', 'digest sign verify encrypt decrypt deriveKey deriveBits generateKey importKey', untilSettled);
}
