import { setMaxListeners } from 'node:events';
import { Injectable, type OnModuleDestroy, type OnModuleInit } from '@nestjs/common';
import type { Delivery, Webhook } from '@spillway/contracts';
import { Leader } from '../replicas/leader';
import { OutageLog } from '../replicas/outage-log';
import { Settings } from '../settings/settings';
import { toEvent } from '../timeline/events';
import { Deliveries, type Parcel } from './deliveries';
import { bodyOf } from './formats';
import { post, type Attempt } from './post';

/** The receiver has read this very message and will never take it. */
const FINAL_STATUSES = [400, 413, 422];
const MAX_BACKOFF_MS = 60_000;
const MAX_RETRY_AFTER_MS = 600_000;
/** The time to record an attempt, before another replica may take its sender for dead. */
const SETTLE_MS = 2_000;

/** The pause before the next attempt, or undefined if there is to be none. */
export function retryInMs(attempt: Attempt, attempts: number, firstMs: number): number | undefined {
  const { ok, status = 0, retryAfterMs = 0 } = attempt;
  if (ok || FINAL_STATUSES.includes(status)) return undefined;
  const backoffMs = Math.min(MAX_BACKOFF_MS, firstMs * 2 ** (attempts - 1));
  return Math.max(backoffMs, Math.min(MAX_RETRY_AFTER_MS, retryAfterMs));
}

/** Empties the outbox. Each webhook has a round of its own, with one request under way at a time. */
@Injectable()
export class Courier implements OnModuleInit, OnModuleDestroy {
  private readonly rounds = new Map<string, Promise<void>>();
  private readonly stopping = new AbortController();
  private readonly log = new OutageLog(Courier.name, 'Working through the outbox');
  private readonly timeoutMs: number;

  constructor(
    private readonly settings: Settings,
    private readonly leader: Leader,
    private readonly deliveries: Deliveries,
  ) {
    this.timeoutMs = settings.intervalMs('webhookTimeout', 10_000);
    // Each request under way listens to it.
    setMaxListeners(0, this.stopping.signal);
  }

  onModuleInit(): void {
    const intervalMs = this.settings.intervalMs('webhooks', 500);
    this.leader.every('Sending webhooks', intervalMs, () => this.startRounds());
    this.leader.every('Trimming the outbox', 60_000, () => this.deliveries.trim());
  }

  async onModuleDestroy(): Promise<void> {
    this.stopping.abort();
    await Promise.all(this.rounds.values());
  }

  async test(webhookId: string, actor: string): Promise<Delivery> {
    const parcel = await this.deliveries.addTest(webhookId, actor);
    return this.deliveries.settle(parcel, await this.send(parcel));
  }

  private async startRounds(): Promise<void> {
    for (const id of await this.deliveries.webhooksWithWork()) {
      if (this.rounds.has(id)) continue;
      const round = this.round(id)
        .then(() => this.log.succeeded())
        .catch((error: unknown) => this.log.failed(error))
        .finally(() => this.rounds.delete(id));
      this.rounds.set(id, round);
    }
  }

  /** Ends at the first failure, so that a backlog does not hammer a receiver in trouble. */
  private async round(webhookId: string): Promise<void> {
    const firstMs = this.settings.intervalMs('webhookRetry', 1_000);
    while (this.leader.isLeader && !this.stopping.signal.aborted) {
      const parcel = await this.deliveries.claim(webhookId, this.timeoutMs + SETTLE_MS);
      if (!parcel) return;
      const attempt = await this.send(parcel);
      await this.deliveries.settle(parcel, attempt, retryInMs(attempt, parcel.attempts, firstMs));
      if (!attempt.ok) return;
    }
  }

  private send({ webhook: { url, secret, format }, event }: Parcel): Promise<Attempt> {
    const body = bodyOf(format as Webhook['format'], toEvent(event), this.settings.publicUrl);
    const message = { url, secret, messageId: event.messageId, body };
    return post(message, this.timeoutMs, this.stopping.signal);
  }
}
