import { useNavigate, useSearch } from '@tanstack/react-router';

type Params<Name extends string> = Partial<Record<Name, string>>;
interface SetOptions {
  /** For a filter that changes with each key press, so that Back leaves the page. */
  replace?: boolean;
  ignoreBlocker?: boolean;
}

/** Several parameters of the URL, for a change that sets more than one or that Back should undo. */
export function useSearchParams<Name extends string>(): [
  Params<Name>,
  (patch: Params<Name>, options?: SetOptions) => void,
] {
  const search: object = useSearch({ strict: false });
  const navigate = useNavigate();
  return [
    search,
    (patch, options) =>
      void navigate({
        to: '.',
        search: (old: object) => ({ ...old, ...patch }),
        resetScroll: false,
        ...options,
      }),
  ];
}
