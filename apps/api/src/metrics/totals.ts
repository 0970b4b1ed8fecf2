import { quantileMs, type Totals } from '@spillway/contracts';
import type { Cell } from './series/cell';

export function totalsOf({ admitted, refused, errors, latency }: Cell): Totals {
  return {
    admitted,
    refused,
    errors,
    p50Ms: quantileMs(latency, 0.5),
    p99Ms: quantileMs(latency, 0.99),
  };
}
