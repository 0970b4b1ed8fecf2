import { TextInput } from '@mantine/core';
import { Search } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { useSearchParam } from '../shell/search-param';

/** Edits the URL's `filter`. */
export function FilterInput({ label }: { label: string }): ReactNode {
  const [filter = '', setFilter] = useSearchParam('filter');
  // The URL follows a keystroke late, which would throw the caret to the end.
  const [typed, setTyped] = useState<string>();
  return (
    <TextInput
      type="search"
      size="xs"
      w={200}
      aria-label={label}
      placeholder={label}
      leftSection={<Search size={14} />}
      value={typed ?? filter}
      onBlur={() => setTyped(undefined)}
      onChange={({ currentTarget: { value } }) => {
        setTyped(value);
        setFilter(value);
      }}
    />
  );
}

/** The items whose text holds every word of the URL's `filter`, in any letter case. */
export function useFiltered<T>(
  items: readonly T[],
  textOf: (item: T) => string,
): { filter: string; found: T[] } {
  const [filter = ''] = useSearchParam('filter');
  const words = filter.toLowerCase().split(' ').filter(Boolean);
  const found = items.filter((item) =>
    words.every((word) => textOf(item).toLowerCase().includes(word)),
  );
  return { filter, found };
}
