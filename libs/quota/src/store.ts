import type { CounterReply, CounterRequest } from '@spillway/contracts';

/** The shared counters of one service. */
export interface CounterStore {
  /**
   * Runs the requests in order, each at most once, and answers in the same order. It rejects when
   * the store cannot be reached, and never tries again. The caller keeps the deadline.
   */
  exchange(requests: readonly CounterRequest[]): Promise<CounterReply[]>;
  /** The most requests worth sending together, where that is less than the protocol allows. */
  readonly batchSize?: number;
}

export type RequestOf<Op extends CounterRequest['op']> = Extract<CounterRequest, { op: Op }>;

/** Two requests meet the same counter when this and their keys are equal. */
export function counterName({ algorithm, perMs, counter }: CounterRequest): string {
  return `${algorithm}|${perMs}|${counter}`;
}

export function isBucket(algorithm: CounterRequest['algorithm']): boolean {
  return algorithm === 'token-bucket' || algorithm === 'leaky-bucket';
}
