/** When something done in an incident can end by itself. */
export const EXPIRIES = [
  { value: '5m', label: 'In 5 minutes' },
  { value: '15m', label: 'In 15 minutes' },
  { value: '1h', label: 'In 1 hour' },
  { value: '4h', label: 'In 4 hours' },
  { value: '24h', label: 'In 24 hours' },
];
