/** What the map has for the key, which is made when it is first asked for. */
export function cached<Key, Value>(
  map: { get(key: Key): Value | undefined; set(key: Key, value: Value): unknown },
  key: Key,
  make: () => NoInfer<Value>,
): Value {
  const value = map.get(key) ?? make();
  map.set(key, value);
  return value;
}

/** As `cached`, for work that is tried anew once it has failed. */
export function cachedUnlessFailed<Key, Value>(
  map: Map<Key, Promise<Value>>,
  key: Key,
  make: () => Promise<Value>,
): Promise<Value> {
  const work = cached(map, key, make);
  work.catch(() => map.delete(key));
  return work;
}
