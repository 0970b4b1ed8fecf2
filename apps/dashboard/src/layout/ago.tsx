import type { ReactNode } from 'react';
import { formatDateTime, formatSpan } from '../format/time';
import { useServerNow } from '../live/clock';

export function Ago({ atMs }: { atMs: number }): ReactNode {
  const ageMs = useServerNow() - atMs;
  return (
    <time dateTime={new Date(atMs).toISOString()} title={formatDateTime(atMs)}>
      {ageMs < 5_000 ? 'just now' : `${formatSpan(ageMs)} ago`}
    </time>
  );
}
