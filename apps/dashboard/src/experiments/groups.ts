import type { Series } from '../charts/series';

/** The control is dashed, so that colour is not all that tells the groups apart. */
export const GROUP_SERIES = [
  {
    key: 'control',
    label: 'Control',
    color: 'var(--mantine-color-gray-6)',
    kind: 'line',
    dashed: true,
  },
  { key: 'treatment', label: 'Treatment', color: 'var(--mantine-color-indigo-5)', kind: 'line' },
] as const satisfies Series[];
