import { durationMs, shareRatio, type DrillTally } from '@spillway/contracts';
import type { Clock } from '../clock';
import type { Guarded } from '../guard/guard';
import type { Call } from '../pipeline/call';
import { refusal } from '../pipeline/decisions';
import type { ActiveDrill } from '../resolved';
import { InjectedError } from './injected-error';

/** What a permit that a drill has ended gives as its `rule`. */
const RULE = 'drill';

/**
 * The pipeline's last stage. It acts on calls that every rule has admitted, inside their permit, so
 * breakers, timeouts, slots and metrics cannot tell its faults from real ones.
 */
export class Injector {
  private calls = 0;
  private injected = 0;
  private readonly share: number;
  /** Ends the delay of each call that is waiting. */
  private readonly waiting = new Set<() => void>();

  constructor(
    readonly drill: ActiveDrill,
    private readonly clock: Clock,
    private readonly mayInject: () => boolean,
  ) {
    this.share = shareRatio(drill.share);
  }

  /** For `guard`: the fault comes ahead of the function, and under its timeout. */
  around<T>(resource: string, work: Guarded<T>): Guarded<T> {
    if (resource !== this.drill.resource) return work;
    return (context) => {
      if (!this.strikes()) return work(context);
      if (this.drill.fault.kind === 'error') throw new InjectedError(resource);
      return this.delay(context.signal).then(() => {
        context.signal.throwIfAborted();
        return work(context);
      });
    };
  }

  /** For `enter`: the permit comes late, or comes settled as a failure and not allowed. */
  after(call: Call | Promise<Call>): Call | Promise<Call> {
    if (call instanceof Promise) return call.then((decided) => this.after(decided));
    const isTarget = call.allowed && call.resource === this.drill.resource && !call.options?.probe;
    if (!isTarget || !this.strikes()) return call;
    if (this.drill.fault.kind === 'error') {
      call.settle('failure');
      call.refuse(refusal(RULE, 'injected'));
      return call;
    }
    const signal = call.options?.signal;
    return this.delay(signal).then(() => {
      if (!signal?.aborted) return call;
      // As in `guard`: a signal that timed out tells of a slow call, not of a caller who left.
      call.settle(signal.reason?.name === 'TimeoutError' ? 'failure' : 'cancelled');
      call.refuse(refusal(RULE, 'aborted'));
      return call;
    });
  }

  /** Lets every delayed call go on at once. */
  release(): void {
    for (const end of this.waiting) end();
  }

  drain(): DrillTally {
    const { calls, injected } = this;
    this.calls = this.injected = 0;
    return { id: this.drill.id, calls, injected };
  }

  private strikes(): boolean {
    if (!this.mayInject()) return false;
    this.calls++;
    if (Math.random() >= this.share) return false;
    this.injected++;
    return true;
  }

  /** Resolves early when `signal` fires. */
  private delay(signal: AbortSignal | undefined): Promise<void> {
    const { fault } = this.drill;
    if (fault.kind !== 'latency' || signal?.aborted) return Promise.resolve();
    const jitterMs = durationMs(fault.jitter ?? '0ms') * (2 * Math.random() - 1);
    return new Promise((resolve) => {
      const end = (): void => {
        timer.cancel();
        signal?.removeEventListener('abort', end);
        this.waiting.delete(end);
        resolve();
      };
      const timer = this.clock.after(durationMs(fault.delay) + jitterMs, end, true);
      signal?.addEventListener('abort', end);
      this.waiting.add(end);
    });
  }
}
