import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import { floorTo, SECOND_MS, SETTLE_MS } from './series/time';

/** Longer than a replica waits for more reports, so that another's batches make one burst too. */
const QUIET_MS = 100;
/** This far into a second, the one before is shown as it is. */
const GIVE_UP_MS = 850;
/** A burst of this many reports or batches is not worth a reader's wait. */
const LARGE = 1_000;
/** A replica that stalls sees one burst as several, so a fleet stays large for this long. */
const STAYS_LARGE_MS = 3_000;

/**
 * The rush of reports after each second. A large fleet's can outlast `SETTLE_MS`, and a second that
 * was read in the middle of it would show as a dip.
 */
@Injectable()
export class Burst {
  private quietAtMs = 0;
  private size = 0;
  private largeUntilMs = 0;

  goesOn(): void {
    const nowMs = performance.now();
    this.size = nowMs < this.quietAtMs ? this.size + 1 : 1;
    this.quietAtMs = nowMs + QUIET_MS;
    if (this.size >= LARGE) this.largeUntilMs = nowMs + STAYS_LARGE_MS;
  }

  get isLarge(): boolean {
    return performance.now() < this.largeUntilMs;
  }

  /** During a large burst, the last moment before its second became readable. */
  get heldAtMs(): number | undefined {
    if (!this.isLarge || performance.now() >= this.quietAtMs) return undefined;
    const nowMs = Date.now();
    if (nowMs % SECOND_MS >= GIVE_UP_MS) return undefined;
    return Math.min(nowMs, floorTo(nowMs, SECOND_MS) + SETTLE_MS - 1);
  }

  async over(): Promise<void> {
    const intoSecondMs = Date.now() % SECOND_MS;
    if (intoSecondMs < SETTLE_MS) return;
    const giveUpAtMs = performance.now() + GIVE_UP_MS - intoSecondMs;
    for (;;) {
      const waitMs = Math.min(this.quietAtMs, giveUpAtMs) - performance.now();
      if (waitMs <= 0) return;
      await sleep(waitMs);
    }
  }
}
