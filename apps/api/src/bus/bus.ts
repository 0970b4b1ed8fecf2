import { Injectable, Logger, type OnApplicationShutdown, type OnModuleInit } from '@nestjs/common';
import { RedisConnection } from '../redis/redis-connection';
import { ReplicaId } from '../replicas/replica-id';
import { Settings } from '../settings/settings';
import { Listeners } from './listeners';
import { RedisChannel } from './redis-channel';

const HEARTBEAT_INTERVAL_MS = 1_000;

interface Envelope {
  topic: string;
  from: string;
  message: unknown;
}

/**
 * Messages between replicas. They reach this replica's listeners at once, whatever the state of Redis,
 * and other replicas at most once, so use them to announce and keep the truth elsewhere.
 */
@Injectable()
export class Bus implements OnModuleInit, OnApplicationShutdown {
  private readonly logger = new Logger(Bus.name);
  private readonly topics = new Map<string, Listeners<[message: never, from: string]>>();
  private readonly resubscribed = new Listeners<[]>(this.logger);
  private readonly channel?: RedisChannel;

  constructor(
    settings: Settings,
    redis: RedisConnection,
    private readonly replicaId: ReplicaId,
  ) {
    if (!settings.redisUrl || !redis.client) return;
    this.channel = new RedisChannel(settings.redisUrl, redis.client, {
      heartbeatIntervalMs: settings.intervalMs('busHeartbeat', HEARTBEAT_INTERVAL_MS),
      onMessage: (text) => this.receive(text),
      onSubscribed: () => this.resubscribed.emit(),
    });
  }

  /** Whether other replicas' messages arrive. True without Redis, where there are none. */
  get connected(): boolean {
    return this.channel?.connected ?? true;
  }

  /** Never throws or waits. `message` is a JSON value, which listeners must not change. */
  publish<T>(topic: string, message: T): void {
    const envelope: Envelope = { topic, from: this.replicaId.value, message };
    this.channel?.publish(JSON.stringify(envelope));
    this.deliver(envelope);
  }

  /** `from` is the id of the sending replica. Returns the function that unsubscribes. */
  subscribe<T>(topic: string, listener: (message: T, from: string) => void): () => void {
    const listeners = this.topics.get(topic) ?? new Listeners(this.logger);
    this.topics.set(topic, listeners);
    const remove = listeners.add(listener);
    return () => {
      remove();
      if (this.topics.get(topic)?.size === 0) this.topics.delete(topic);
    };
  }

  /** The subscription in Redis is up, for the first time or again: messages may have been missed. */
  onResubscribed(listener: () => void): () => void {
    return this.resubscribed.add(listener);
  }

  async onModuleInit(): Promise<void> {
    await this.channel?.open();
  }

  onApplicationShutdown(): void {
    this.channel?.close();
  }

  private receive(text: string): void {
    try {
      const envelope = JSON.parse(text) as Envelope;
      if (envelope.from !== this.replicaId.value) this.deliver(envelope);
    } catch {
      this.logger.warn('Ignored a message in Redis that is not from a Spillway replica');
    }
  }

  private deliver({ topic, from, message }: Envelope): void {
    this.topics.get(topic)?.emit(message as never, from);
  }
}
