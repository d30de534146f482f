declare global {
  /** Exists in the browser only. How many things the page has asked of the browser itself, and still waits for. */
  var __qaLocalWork: number | undefined;
}

/**
 * Runs before the page's own scripts. Counts work on a database, a cache, a file or a key, which no request or timer
 * announces. An app that keeps its login in IndexedDB shows nothing until it has read it.
 */
export function countLocalWork(): void {
  if ('__qaLocalWork' in window) return;
  const pending = new Set<unknown>();
  Object.defineProperty(window, '__qaLocalWork', { get: () => pending.size });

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
    pending.add(target);
    for (const end of ends) listen.call(target, end, () => pending.delete(target));
    return target;
  };
  // The page gets the derived promise, so a rejection that it does not handle is still reported.
  const untilSettled: Follow = (promise) => {
    pending.add(promise);
    return (promise as Promise<unknown>).finally(() => pending.delete(promise));
  };

  wrap('IDBFactory', 'open deleteDatabase', (request) => until(request, 'success', 'error', 'blocked'));
  wrap('IDBDatabase', 'transaction', (transaction) => until(transaction, 'complete', 'abort'));
  wrap('FileReader', 'readAsText readAsDataURL readAsArrayBuffer', (_, reader) => void until(reader, 'loadend'));
  wrap('Blob', 'text arrayBuffer bytes', untilSettled);
  wrap('CacheStorage', 'open match', untilSettled);
  wrap('Cache', 'match matchAll put', untilSettled);
  wrap('SubtleCrypto', 'digest sign verify encrypt decrypt deriveKey deriveBits generateKey importKey', untilSettled);
}
