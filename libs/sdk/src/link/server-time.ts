import type { Engine } from '@spillway/engine';

const SAMPLES = 4;

/**
 * Keeps the engine on the server's clock. A reading can only arrive late, never early, so of the
 * last few the one furthest ahead is the truest.
 */
export class ServerTime {
  #offsetsMs: number[] = [];

  constructor(private readonly engine: Pick<Engine, 'setServerTime'>) {}

  heard(serverTimeMs: number): void {
    const nowMs = performance.now();
    this.#offsetsMs = [serverTimeMs - nowMs, ...this.#offsetsMs].slice(0, SAMPLES);
    this.engine.setServerTime(nowMs + Math.max(...this.#offsetsMs));
  }

  /** The next server may have another clock. */
  forget(): void {
    this.#offsetsMs = [];
  }
}
