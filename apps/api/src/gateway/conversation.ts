import { Logger } from '@nestjs/common';
import {
  instanceMessageSchema,
  serviceId,
  type InstanceMessage,
  type ServiceRef,
} from '@spillway/contracts';
import { z } from 'zod';
import type { Counters } from '../counters/counters';
import type { Ingest } from '../metrics/ingest';
import type { Presence } from '../metrics/presence/presence';
import type { Audience } from './audience';
import type { Audiences } from './audiences';
import { CLOSE, frame, type Link } from './link';

/** Exchanges with the counter store that one instance may have unanswered. */
export const MAX_PENDING_EXCHANGES = 1_024;
const KNOWN_TYPES = new Set<unknown>(
  instanceMessageSchema.options.map((option) => option.shape.type.value),
);
const compiledMessageSchema = z.compile(instanceMessageSchema);
const logger = new Logger('SdkGateway');

export interface Recipients {
  audiences: Audiences;
  presence: Presence;
  ingest: Ingest;
  counters: Counters;
}

/** Reads one instance's frames and hands each to the part of the server that it is for. */
export class Conversation {
  private member?: { bootId: string; audience: Audience };
  private pendingExchanges = 0;
  private warned = false;

  constructor(
    private readonly service: ServiceRef,
    private readonly link: Link,
    private readonly to: Recipients,
  ) {}

  receive(text: string): void {
    let value: { type?: unknown; id?: unknown } | null;
    try {
      value = JSON.parse(text);
    } catch {
      return this.link.close(CLOSE.badFrame, 'A frame must be JSON');
    }
    const { data: message, error } = compiledMessageSchema.safeParse(value);
    if (!this.member) return this.greet(message);
    this.link.heard();
    if (message) this.handle(message, this.member);
    else if (KNOWN_TYPES.has(value?.type)) this.refuse(value!, error);
  }

  end(): void {
    if (this.member) this.to.audiences.leave(this.service, this.member.bootId, this.link);
  }

  private greet(message: InstanceMessage | undefined): void {
    if (message?.type !== 'hello') {
      return this.link.close(CLOSE.badFrame, 'The first frame must be a valid hello');
    }
    this.link.heard();
    const audience = this.to.audiences.join(this.service, message, this.link);
    this.member = { bootId: message.bootId, audience };
  }

  private handle(
    message: InstanceMessage,
    { bootId, audience }: { bootId: string; audience: Audience },
  ): void {
    switch (message.type) {
      case 'applied':
        return this.to.presence.applied(this.service, bootId, message);
      case 'report':
        return this.to.ingest.report(this.service, bootId, message.report);
      case 'counters':
        return void this.exchange(message);
      case 'resync':
        return this.to.audiences.resync(audience, this.link, message.holds);
      case 'hello':
        return this.link.close(CLOSE.badFrame, 'A connection has one hello');
    }
  }

  /** The connection stays: an instance with faulty reports must still be sent its rules. */
  private refuse({ type, id }: { type?: unknown; id?: unknown }, error: z.ZodError): void {
    const why = z.prettifyError({ issues: error.issues.slice(0, 1) }).slice(0, 500);
    if (type === 'counters' && typeof id === 'number') {
      this.link.send(frame({ type, id, error: why }));
    }
    if (!this.warned) {
      logger.warn(
        `Ignored an invalid ${String(type)} frame from ${serviceId(this.service)}: ${why}`,
      );
    }
    this.warned = true;
  }

  private async exchange({
    type,
    id,
    requests,
  }: Extract<InstanceMessage, { type: 'counters' }>): Promise<void> {
    try {
      if (++this.pendingExchanges > MAX_PENDING_EXCHANGES) {
        throw new Error(`More than ${MAX_PENDING_EXCHANGES} exchanges are waiting for the store`);
      }
      const replies = await this.to.counters.exchange(this.service, requests);
      this.link.send(frame({ type, id, replies }));
    } catch (error) {
      this.link.send(frame({ type, id, error: (error as Error).message }));
    } finally {
      this.pendingExchanges--;
    }
  }
}
