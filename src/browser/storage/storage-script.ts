// Scripts that run in a page. Each is sent as text, so it may use nothing from around it.

export interface PageStorage {
  origin: string;
  session: Record<string, string>;
  /** Every other named value that may be a secret. */
  others: [name: string, value: string][];
}

export async function readStorage(): Promise<PageStorage> {
  const itemsOf = (storage: Storage): [string, string][] =>
    Object.keys(storage).map((key) => [key, storage.getItem(key) ?? '']);
  const result = <T>(request: IDBRequest<T>): Promise<T> =>
    new Promise((resolve, reject) => {
      request.onsuccess = () => resolve(request.result);
      request.onerror = () => reject(request.error);
    });

  const others = itemsOf(localStorage);
  for (const tag of document.querySelectorAll<HTMLInputElement & HTMLMetaElement>('meta[name], input[type=hidden]')) {
    if (/[cx]srf|token|sectok|sesskey/i.test(tag.name)) others.push([tag.name, tag.content ?? tag.value]);
  }

  // Tokens live in small stores, so the first records of each are enough, and a large cache costs little.
  const readDatabase = async ({ name }: IDBDatabaseInfo): Promise<void> => {
    const opening = indexedDB.open(name!);
    // The app has deleted it meanwhile, and looking must not create it again.
    opening.onupgradeneeded = () => opening.transaction?.abort();
    const database = await result(opening);
    try {
      for (const storeName of database.objectStoreNames) {
        const store = database.transaction(storeName).objectStore(storeName);
        const [keys, values] = await Promise.all([
          result(store.getAllKeys(null, 50)),
          result<unknown[]>(store.getAll(null, 50)),
        ]);
        keys.forEach((key, at) =>
          others.push([typeof key === 'string' ? key : storeName, JSON.stringify(values[at]) ?? '']),
        );
      }
    } finally {
      database.close();
    }
  };
  await Promise.allSettled(((await indexedDB.databases?.()) ?? []).map(readDatabase));

  const session = Object.fromEntries(itemsOf(sessionStorage));
  return { origin: location.origin, session, others: others.filter(([, value]) => value.length < 200_000) };
}

/** The caller withdraws this after its first use. The conditions cover a page that moves on before then. */
export function seedSession(origin: string, items: Record<string, string>): void {
  if (location.origin !== origin || sessionStorage.length > 0 || document.referrer.startsWith(`${origin}/`)) return;
  const [arrival] = performance.getEntriesByType('navigation') as PerformanceNavigationTiming[];
  if (arrival && arrival.type !== 'navigate') return;
  for (const [name, value] of Object.entries(items)) sessionStorage.setItem(name, value);
}

export function replaceInSession(origin: string, changes: [name: string, old: string | null, now: string][]): void {
  if (location.origin !== origin) return;
  for (const [name, old, now] of changes) if (sessionStorage.getItem(name) === old) sessionStorage.setItem(name, now);
}
