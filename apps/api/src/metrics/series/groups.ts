/** The value under `key`, made and stored first if there is none. */
export function entryOf<K, V>(map: Map<K, V>, key: K, make: () => NoInfer<V>): V {
  let value = map.get(key);
  if (value === undefined) map.set(key, (value = make()));
  return value;
}

/** Lists of values by key, in the order of first arrival. */
export class Groups<K, V> extends Map<K, V[]> {
  add(key: K, value: V): void {
    const group = this.get(key);
    if (group) group.push(value);
    else this.set(key, [value]);
  }
}
