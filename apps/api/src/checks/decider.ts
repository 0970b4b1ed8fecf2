import { randomUUID } from 'node:crypto';
import type { Policy, Report, ServiceRef, Snapshot } from '@spillway/contracts';
import { Engine } from '@spillway/engine';
import { Leases, type CounterStore } from '@spillway/quota';

/** Keys that one decider counts by itself, as it must while the store is away. */
const LOCAL_KEYS = 100_000;

/** One way in, and what it keeps for each service besides the engine. */
export interface Door<Extra> {
  readonly name: string;
  readonly storeDeadlineMs: number;
  /** The policy that the engine gets in place of the saved one. */
  policyOf(saved: Policy): Policy;
  /** Called after each change of policy. */
  prepare(engine: Engine, saved: Policy): Extra;
}

/** An engine inside the server. It is to one service's callers what the SDK is to an instance. */
export class Decider<Extra = unknown> {
  readonly bootId = randomUUID();
  readonly engine: Engine;
  readonly leases: Leases;
  extra!: Extra;
  snapshot!: Snapshot;
  /** Seconds reported since its last request. */
  idleSeconds = 0;
  private sequence = 0;

  constructor(
    readonly ref: ServiceRef,
    private readonly door: Door<Extra>,
    store: CounterStore,
    deadlineMs: number,
  ) {
    this.leases = new Leases(store, { deadlineMs, maxKeys: LOCAL_KEYS });
    this.engine = new Engine({
      shared: this.leases,
      sharesAll: true,
      trace: true,
      refusalLog: true,
      maxKeys: LOCAL_KEYS,
    });
  }

  follow(snapshot: Snapshot): void {
    const saved = snapshot.policy ?? {};
    this.engine.apply({ ...snapshot, policy: this.door.policyOf(saved) });
    this.extra = this.door.prepare(this.engine, saved);
    this.snapshot = snapshot;
  }

  /** What happened since the last report. The server's own load says nothing of the service's. */
  report(secondMs: number): Report {
    this.idleSeconds++;
    const traffic = this.engine.drain();
    return { ...traffic, sequence: this.sequence++, secondMs, cpu: 0, eventLoopDelayMs: 0 };
  }

  /** Resolves when its leases are back in the store. */
  close(): Promise<void> {
    this.engine.close();
    return this.leases.close();
  }
}
