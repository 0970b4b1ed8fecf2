import { useDebouncedValue } from '@mantine/hooks';
import type { Preview, Rule } from '@spillway/contracts';
import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { call, servicePath } from '../../api/client';
import { useService } from '../../shell/scope';

const TYPING_MS = 300;
const REFRESH_MS = 15_000;

export interface PreviewState {
  preview: Preview | undefined;
  error: Error | null;
  /** The preview is that of an earlier draft. */
  stale: boolean;
}

/** Follows a draft. Undefined unless it is a whole rate rule. */
export function usePreview(rule: Rule | undefined, replaces?: string): PreviewState | undefined {
  const path = `${servicePath(useService())}/preview`;
  // Neither of these changes the result, so editing them asks for no new replay.
  const draft = rule?.kind === 'rate' ? { ...rule, mode: undefined, description: undefined } : null;
  const text = JSON.stringify(draft);
  const [asked] = useDebouncedValue(text, TYPING_MS);
  const { data, error, isPlaceholderData } = useQuery({
    queryKey: ['preview', path, asked, replaces],
    queryFn: ({ signal }) =>
      call<Preview>(path, { method: 'POST', body: { rule: JSON.parse(asked), replaces }, signal }),
    enabled: asked !== 'null',
    placeholderData: keepPreviousData,
    refetchInterval: REFRESH_MS,
    gcTime: 0,
  });
  return draft ? { preview: data, error, stale: isPlaceholderData || asked !== text } : undefined;
}
