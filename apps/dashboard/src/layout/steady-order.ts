import { useState, type DOMAttributes } from 'react';

interface Steady<T> {
  items: readonly T[];
  /** True for an item that has left the list, and stays only so that nothing moves. */
  isGone(item: T): boolean;
  /** Goes on the element around the items. */
  region: DOMAttributes<HTMLElement>;
}

/** A live list that keeps its order while the pointer or the keyboard's focus is in it. */
export function useSteadyOrder<T>(latest: readonly T[], keyOf: (item: T) => string): Steady<T> {
  const [held, hold] = useState<readonly T[]>();
  const byKey = new Map(held && latest.map((item) => [keyOf(item), item]));
  let items = latest;
  if (held) {
    const known = new Set(held.map(keyOf));
    const added = latest.filter((item) => !known.has(keyOf(item)));
    items = [...held.map((item) => byKey.get(keyOf(item)) ?? item), ...added];
    if (added.length > 0) hold(items);
  }
  return {
    items,
    isGone: (item) => held !== undefined && !byKey.has(keyOf(item)),
    region: {
      onPointerEnter: () => hold(items),
      onPointerLeave: () => hold(undefined),
      onFocus: ({ target }) => target.matches(':focus-visible') && hold(items),
      onBlur: ({ currentTarget, relatedTarget }) => {
        if (!currentTarget.matches(':hover') && !currentTarget.contains(relatedTarget)) {
          hold(undefined);
        }
      },
    },
  };
}
