/** A page out of rows that were fetched with `take: limit + 1`; the extra row shows there is more. */
export function toPage<T>(
  rows: T[],
  limit: number,
  cursorOf: (row: T) => number,
): { items: T[]; next: number | null } {
  const items = rows.slice(0, limit);
  return { items, next: rows.length > limit ? cursorOf(items.at(-1)!) : null };
}
