import { Injectable, ServiceUnavailableException } from '@nestjs/common';
import { durationMs } from '@spillway/contracts';
import type { Preview, PreviewRequest, RateRule, ServiceRef } from '@spillway/contracts';
import { previewRule, resolveLayers } from '@spillway/engine';
import { Snapshots } from '../snapshots/snapshots';
import { leasedFleet } from './leased-fleet';
import { TimeSlices } from './time-slices';
import { Traces } from './traces';

const MAX_WAITING = 8;
const DEADLINE_MS = 25_000;

/** Replays take turns, so that one at most is in memory, and one slice at most in a loop turn. */
@Injectable()
export class Previews {
  private last: Promise<unknown> = Promise.resolve();
  private waiting = 0;

  constructor(
    private readonly traces: Traces,
    private readonly snapshots: Snapshots,
  ) {}

  /** `left` fires when the caller has gone, as an editor does at each keystroke. */
  async preview(ref: ServiceRef, request: PreviewRequest, left: AbortSignal): Promise<Preview> {
    if (this.waiting >= MAX_WAITING) {
      throw new ServiceUnavailableException(`${MAX_WAITING} previews are under way already.`);
    }
    const signal = AbortSignal.any([left, AbortSignal.timeout(DEADLINE_MS)]);
    this.waiting++;
    const result = this.last.then(() => this.replay(ref, request, signal));
    this.last = result.catch(() => undefined).then(() => this.waiting--);
    return result.catch((error: unknown) => {
      if (!signal.aborted) throw error;
      throw new ServiceUnavailableException('The replay took too long. Ask for a shorter range.');
    });
  }

  private async replay(
    ref: ServiceRef,
    { rule, replaces = rule.name, range }: PreviewRequest,
    signal: AbortSignal,
  ): Promise<Preview> {
    signal.throwIfAborted();
    const { policy, live, keySecret } = await this.snapshots.get(ref);
    const recorded = await this.traces.read(ref, durationMs(range));
    const subject = {
      rule: rule as RateRule,
      rules: resolveLayers({ policy: policy ?? {}, live }, Date.now()).rules,
      replaces,
      keySecret,
    };
    return previewRule({ ...subject, leasedFleet }, recorded, new TimeSlices(signal));
  }
}
