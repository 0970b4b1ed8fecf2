import type { Logger } from '@nestjs/common';

/** Listeners of one event. One that throws is logged, and keeps neither the others nor the sender. */
export class Listeners<Event extends unknown[]> {
  private readonly listeners = new Set<(...event: Event) => void>();

  constructor(private readonly logger: Logger) {}

  get size(): number {
    return this.listeners.size;
  }

  /** Returns the function that removes the listener. */
  add(listener: (...event: Event) => void): () => void {
    this.listeners.add(listener);
    return () => void this.listeners.delete(listener);
  }

  emit(...event: Event): void {
    for (const listener of this.listeners) {
      try {
        listener(...event);
      } catch (error) {
        this.logger.error(error);
      }
    }
  }
}
