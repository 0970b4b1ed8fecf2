export const DIMMED = 'var(--mantine-color-dimmed)';
export const AXIS = { tick: { fontSize: 11, fill: DIMMED }, tickLine: false, axisLine: false };
