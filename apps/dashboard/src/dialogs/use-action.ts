import { useMutation, useQueryClient } from '@tanstack/react-query';
import { PolicyError } from '@spillway/contracts';
import { ApiError } from '../api/client';

export interface Action {
  /** For an `ActionDialog`. */
  dialog: { pending: boolean; error: Error | null; onSubmit: () => void };
  /** What is wrong with one of `fields`, as the browser or the server found it. */
  errorAt: (field: string) => string | undefined;
}

interface Options<T> {
  run: () => Promise<T>;
  /** The query that the action makes stale. */
  refreshes: string;
  /** The inputs that show their own errors. */
  fields?: readonly string[];
  onDone: (result: T) => void;
}

/** Runs a dialog's action, and sorts its failure to the fields or else to the dialog. */
export function useAction<T>({ run, refreshes, fields = [], onDone }: Options<T>): Action {
  const client = useQueryClient();
  const { mutate, isPending, error } = useMutation({
    mutationFn: run,
    // A result can hold a secret, which should not outlive its dialog in the cache.
    gcTime: 0,
    onSuccess: async (result) => {
      await client.invalidateQueries({ queryKey: [refreshes] });
      onDone(result);
    },
  });
  const issues = error instanceof ApiError || error instanceof PolicyError ? error.issues : [];
  const atFields = issues.length > 0 && issues.every(({ field }) => fields.includes(field));
  return {
    dialog: { pending: isPending, error: atFields ? null : error, onSubmit: () => mutate() },
    errorAt: (name) => issues.find(({ field }) => field === name)?.message,
  };
}
