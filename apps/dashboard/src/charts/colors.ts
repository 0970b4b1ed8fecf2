export const COLORS = {
  admitted: 'var(--mantine-color-blue-6)',
  refused: 'var(--mantine-color-orange-6)',
  errors: 'var(--mantine-color-red-6)',
  p50: 'var(--mantine-color-teal-6)',
  p99: 'var(--mantine-color-violet-5)',
  limit: 'var(--mantine-color-text)',
} as const;
