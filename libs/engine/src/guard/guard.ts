import type { GuardContext, GuardOptions, Outcome } from '../decision';
import type { Call } from '../pipeline/call';
import type { Running } from '../pipeline/running';
import type { Deadlines, Timed } from './deadlines';
import { RefusedError, TimeoutError } from './errors';

export type Guarded<T> = (context: GuardContext) => T | PromiseLike<T>;

async function recover<F>(
  error: unknown,
  fallback?: (error: unknown) => F | PromiseLike<F>,
): Promise<F> {
  if (!fallback) throw error;
  return fallback(error);
}

/** One admitted call of a guarded function, and the context that the function is given. */
export class Run<T, F> implements GuardContext, Timed {
  earlier: Timed | undefined = undefined;
  later: Timed | undefined = undefined;
  private controller: AbortController | undefined = undefined;
  private merged: AbortSignal | undefined = undefined;
  private timedOut = false;
  /** Settles the caller's promise, which with a timeout is not the function's own. */
  private resolve: ((result: T | Promise<T | F>) => void) | undefined = undefined;

  constructor(
    private readonly call: Running,
    private readonly options: GuardOptions<T, F> | undefined,
  ) {}

  get startedAtMs(): number {
    return this.call.nowMs;
  }

  /** Made on first use: a signal costs ten times the rest of a call. */
  get signal(): AbortSignal {
    const own = (this.controller ??= new AbortController()).signal;
    const outer = this.options?.signal;
    if (!outer) return own;
    return (this.merged ??= this.call.deadlines ? AbortSignal.any([own, outer]) : outer);
  }

  start(work: Guarded<T>): Promise<T | F> {
    const { deadlines } = this.call;
    if (!deadlines) {
      return this.invoke(work).then(
        (value) => this.returned(value),
        (error: unknown) => this.threw(error),
      );
    }
    const answer = new Promise<T | F>((resolve) => (this.resolve = resolve));
    deadlines.add(this);
    this.invoke(work).then(
      (value) => this.inTime(deadlines) && this.resolve!(this.returned(value)),
      (error: unknown) => this.inTime(deadlines) && this.resolve!(this.threw(error)),
    );
    return answer;
  }

  timeOut({ rule, timeoutMs }: Deadlines, nowMs: number): void {
    const error = new TimeoutError(this.call.resource, rule, timeoutMs);
    this.timedOut = true;
    const fault = this.classified({ error }, 'failure', nowMs);
    (this.controller ??= new AbortController()).abort(error);
    this.resolve!(fault ?? recover(error, this.options?.fallback));
  }

  private invoke(work: Guarded<T>): Promise<T> {
    try {
      return Promise.resolve(work(this));
    } catch (error) {
      return Promise.reject(error);
    }
  }

  /** After a timeout the caller has its answer, and only the slots are left to free. */
  private inTime(deadlines: Deadlines): boolean {
    if (this.timedOut) this.call.settle('failure');
    else deadlines.remove(this);
    return !this.timedOut;
  }

  private returned(value: T): T | Promise<never> {
    if (this.options?.classify) return this.classified({ value }, 'success') ?? value;
    this.call.settle('success');
    return value;
  }

  private threw(error: unknown): Promise<F> {
    // A signal that fired on its own timeout tells of a slow dependency, not of a caller who left.
    const signal = this.options?.signal;
    const left = signal?.aborted && signal.reason?.name !== 'TimeoutError';
    const outcome = left ? 'cancelled' : 'failure';
    return this.classified({ error }, outcome) ?? recover(error, this.options?.fallback);
  }

  /**
   * Settles the call or, at a timeout, only concludes it. Gives a rejection when the caller's own
   * classifier throws.
   */
  private classified(
    result: { value: T } | { error: unknown },
    outcome: Outcome,
    timedOutAtMs?: number,
  ): Promise<never> | undefined {
    try {
      outcome = this.options?.classify?.(result) ?? outcome;
      return undefined;
    } catch (error) {
      return Promise.reject(error);
    } finally {
      if (timedOutAtMs === undefined) this.call.settle(outcome);
      else this.call.conclude(outcome, timedOutAtMs);
    }
  }
}

/** Runs `work` if `call` was admitted, and settles the call exactly once. */
export function runGuarded<T, F>(
  call: Call,
  work: Guarded<T>,
  options: GuardOptions<T, F> | undefined,
): Promise<T | F> {
  if (call.allowed) return new Run(call, options).start(work);
  return recover(new RefusedError(call.resource, call.decision), options?.fallback);
}
