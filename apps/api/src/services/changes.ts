import { Injectable, Logger } from '@nestjs/common';
import type { ServiceRef } from '@spillway/contracts';

/** Tells this process of each change to a service that it has committed. */
@Injectable()
export class Changes {
  private readonly listeners = new Set<(ref: ServiceRef) => void>();

  subscribe(listener: (ref: ServiceRef) => void): () => void {
    this.listeners.add(listener);
    return () => void this.listeners.delete(listener);
  }

  announce({ environment, service }: ServiceRef): void {
    for (const listener of this.listeners) {
      try {
        listener({ environment, service });
      } catch (error) {
        // The change is committed, so its author must still be told that it worked.
        new Logger(Changes.name).error(error);
      }
    }
  }
}
