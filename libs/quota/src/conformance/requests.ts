import type { CounterRequest } from '@spillway/contracts';
import type { RequestOf } from '../store';

export const HOUR_MS = 3_600_000;

type Target<A> = Omit<RequestOf<'peek'>, 'op' | 'algorithm'> & { algorithm: A };
type RateTarget = Target<RequestOf<'take'>['algorithm']>;

export function target<A extends CounterRequest['algorithm']>(
  algorithm: A,
  limit: number,
  perMs = 1_000,
): Target<A> {
  return { counter: 'c', key: 'k', algorithm, limit, perMs, capacity: limit };
}

export function take(from: RateTarget, need = 1, want = need, aheadMs = 0): RequestOf<'take'> {
  return { op: 'take', ...from, need, want, aheadMs };
}

export function hold(holder: number, held: number, want: number, limit = 3): RequestOf<'hold'> {
  const slots = { holder, least: held, most: held, need: Math.min(1, want), want };
  return { op: 'hold', ...target('concurrency', limit, 0), ...slots };
}
