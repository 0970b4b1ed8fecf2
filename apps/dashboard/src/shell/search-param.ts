import { useNavigate, useSearch } from '@tanstack/react-router';

/** One text parameter of the URL. Setting it adds no history entry, and an empty value removes it. */
export function useSearchParam(name: string): [string | undefined, (value: string | null) => void] {
  const navigate = useNavigate();
  const value = useSearch({
    strict: false,
    select: (search) => (search as Record<string, string | undefined>)[name],
  });
  const set = (next: string | null): void =>
    void navigate({
      to: '.',
      search: (old: object) => ({ ...old, [name]: next || undefined }),
      replace: true,
      resetScroll: false,
    });
  return [value || undefined, set];
}
