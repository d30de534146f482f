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
