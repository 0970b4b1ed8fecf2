import { connectRedis, type RedisClient } from '@spillway/quota';
import { OutageLog } from '../replicas/outage-log';

export const BUS_CHANNEL = 'spillway:bus';
const HEARTBEAT = '';
/** Counted in beats rather than time, so that a stalled event loop is not taken for silence. */
const MISSED_BEATS_LIMIT = 4;

export interface ChannelOptions {
  heartbeatIntervalMs: number;
  onMessage(text: string): void;
  onSubscribed(): void;
}

/**
 * The replicas' pub/sub channel. A subscriber sends nothing, so it cannot tell a dead connection from
 * a quiet one. Each replica therefore publishes heartbeats, and replaces a subscriber that hears none.
 */
export class RedisChannel {
  connected = false;
  private readonly log = new OutageLog('Bus', 'The subscription in Redis');
  private subscriber?: RedisClient;
  private timer?: NodeJS.Timeout;
  private missedBeats = 0;
  private closed = false;

  constructor(
    private readonly url: string,
    private readonly publisher: RedisClient,
    private readonly options: ChannelOptions,
  ) {}

  /** Resolves without waiting for Redis. */
  async open(): Promise<void> {
    await this.replaceSubscriber();
    this.timer = setInterval(() => this.beat(), this.options.heartbeatIntervalMs).unref();
  }

  publish(text: string): void {
    // Delivery is at most once, and the connection logs its own outages.
    this.publisher.publish(BUS_CHANNEL, text).catch(() => undefined);
  }

  close(): void {
    this.closed = true;
    clearInterval(this.timer);
    this.subscriber?.disconnect();
  }

  private beat(): void {
    if (++this.missedBeats > MISSED_BEATS_LIMIT) {
      this.log.failed('no heartbeat came back');
      this.replaceSubscriber().catch((error) => this.log.failed(error));
    }
    this.publish(HEARTBEAT);
  }

  private async replaceSubscriber(): Promise<void> {
    this.missedBeats = 0;
    this.connected = false;
    this.subscriber?.disconnect();
    const subscriber = await connectRedis(this.url, { onError: (error) => this.log.failed(error) });
    if (this.closed) return subscriber.disconnect();
    this.subscriber = subscriber;
    subscriber.on('close', () => {
      if (this.subscriber === subscriber) this.connected = false;
    });
    subscriber.on('ready', () => {
      subscriber.subscribe(BUS_CHANNEL).then(
        () => this.subscribed(),
        (error) => this.log.failed(error),
      );
    });
    subscriber.on('message', (_channel: string, text: string) => {
      this.missedBeats = 0;
      if (text !== HEARTBEAT) this.options.onMessage(text);
    });
  }

  private subscribed(): void {
    this.missedBeats = 0;
    this.connected = true;
    this.log.succeeded();
    this.options.onSubscribed();
  }
}
