import type {
  CounterReply,
  CounterRequest,
  InstanceMessage,
  ServerMessage,
} from '@spillway/contracts';
import type { CounterStore } from '@spillway/quota';

/** Past this, the oldest exchange is given up, so a server that never answers costs no memory. */
const MAX_PENDING = 4_096;

interface Pending {
  expected: number;
  resolve(replies: CounterReply[]): void;
  reject(error: Error): void;
}

/** Shared counters through the server. Nothing is queued or resent: it may already have counted. */
export class SocketStore implements CounterStore {
  readonly #pending = new Map<number, Pending>();
  #send: ((message: InstanceMessage) => boolean) | undefined;
  #lastId = 0;

  exchange(requests: readonly CounterRequest[]): Promise<CounterReply[]> {
    return new Promise((resolve, reject) => {
      const id = ++this.#lastId;
      if (!this.#send?.({ type: 'counters', id, requests: [...requests] })) {
        throw new Error('the server is not connected');
      }
      this.#pending.set(id, { expected: requests.length, resolve, reject });
      if (this.#pending.size > MAX_PENDING) {
        this.answered({
          id: this.#pending.keys().next().value!,
          error: 'the server never answered',
        });
      }
    });
  }

  attach(send: (message: InstanceMessage) => boolean): void {
    this.#send = send;
  }

  detach(): void {
    this.#send = undefined;
    for (const id of this.#pending.keys()) this.answered({ id, error: 'the connection was lost' });
  }

  answered({
    id,
    replies,
    error,
  }: Omit<Extract<ServerMessage, { type: 'counters' }>, 'type'>): void {
    const pending = this.#pending.get(id);
    if (!pending) return;
    this.#pending.delete(id);
    if (replies?.length === pending.expected) pending.resolve(replies);
    else pending.reject(new Error(error ?? 'the replies do not match the requests'));
  }
}
