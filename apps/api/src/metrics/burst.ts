import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import { SECOND_MS, SETTLE_MS } from './series/time';

/** Longer than a replica gathers reports, so that another's batches make one burst too. */
const QUIET_MS = 100;
/** This far into a second, the one before is shown as it is. */
const GIVE_UP_MS = 850;

/**
 * The rush of reports after each second. A large fleet's can outlast `SETTLE_MS`, and a second that
 * was read in the middle of it would show as a dip.
 */
@Injectable()
export class Burst {
  private quietAtMs = 0;

  goesOn(): void {
    this.quietAtMs = performance.now() + QUIET_MS;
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
