import { messageOf, type Log } from './logger';
import type { RefusalEvent } from './refusal-events';
import type { RuleSource } from './rules/held-rules';

export interface SpillwayEvents {
  /** A snapshot was applied. `revision` is that of the rules now enforced. */
  snapshot: { revision: number; hash: string | undefined; source: RuleSource };
  /** The connection to the server came up or went down. */
  connection: { connected: boolean };
  /** A request was refused. At most one a second for a rule and key, and 100 a second in all. */
  refusal: RefusalEvent;
}

export type EventName = keyof SpillwayEvents;
export type Listener<Name extends EventName> = (event: SpillwayEvents[Name]) => unknown;

/** Unlike with `EventEmitter`, a listener that throws or rejects affects nobody else. */
export class Events {
  readonly #listeners: { [Name in EventName]: Set<Listener<Name>> } = {
    snapshot: new Set(),
    connection: new Set(),
    refusal: new Set(),
  };

  constructor(private readonly log: Log) {}

  on<Name extends EventName>(name: Name, listener: Listener<Name>): () => void {
    if (!Object.hasOwn(this.#listeners, name)) {
      const known = Object.keys(this.#listeners).join(', ');
      throw new TypeError(`There is no "${name}" event. The events are: ${known}`);
    }
    if (typeof listener !== 'function') throw new TypeError('A listener must be a function');
    this.#listeners[name].add(listener);
    return () => void this.#listeners[name].delete(listener);
  }

  emit<Name extends EventName>(name: Name, event: SpillwayEvents[Name]): void {
    const failed = (error: unknown): void =>
      this.log.trouble('listener', `a "${name}" listener threw: ${messageOf(error)}`);
    for (const listener of [...this.#listeners[name]]) {
      try {
        const result = listener(event);
        if (result instanceof Promise) result.catch(failed);
      } catch (error) {
        failed(error);
      }
    }
  }
}
