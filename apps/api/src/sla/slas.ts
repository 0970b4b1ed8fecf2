import { Injectable } from '@nestjs/common';
import { burnRate, quantileMs, serviceId, slaTerms } from '@spillway/contracts';
import type { ServiceRef, SlaTerms, Tally } from '@spillway/contracts';
import { sumCells } from '../metrics/series/cell';
import { fromText } from '../metrics/series/cell-text';
import { Seconds } from '../metrics/series/seconds';
import { TOTAL } from '../metrics/series/series-name';
import { SECOND_MS, settledUntilMs } from '../metrics/series/time';
import { Tallies } from '../metrics/tallies';
import { Snapshots } from '../snapshots/snapshots';

export interface Promised {
  ref: ServiceRef;
  /** After the service's overrides. */
  terms: SlaTerms;
}

export interface Burn extends Tally {
  /** Null without calls. */
  burnRate: number | null;
}

/** What services have promised, and what their traffic has made of it. */
@Injectable()
export class Slas {
  constructor(
    private readonly snapshots: Snapshots,
    private readonly seconds: Seconds,
    private readonly tallies: Tallies,
  ) {}

  /** From memory. Undefined for a service that has declared nothing. */
  termsOf(ref: ServiceRef): SlaTerms | undefined {
    const sla = this.snapshots.peek(ref)?.policy?.sla;
    return sla && slaTerms(sla);
  }

  /** Every service with an SLA, in all environments. */
  promised(): Promised[] {
    return this.snapshots.services().flatMap((ref) => {
      const terms = this.termsOf(ref);
      return terms ? { ref, terms } : [];
    });
  }

  /** For each service, a figure for each window. Ask for all at once: it is one query a window. */
  async burns(services: readonly Promised[], windowsMs: readonly number[]): Promise<Burn[][]> {
    const refs = services.map(({ ref }) => ref);
    const tallies = await this.tallies.read(refs, windowsMs);
    return services.map(({ terms }, index) =>
      tallies[index]!.map((tally) => ({ ...tally, burnRate: burnRate(tally, terms) })),
    );
  }

  /** The inbound P99 over up to 15 minutes, from memory. Null when no call ended. */
  p99Ms(ref: ServiceRef, windowMs: number): number | null {
    const seconds = this.seconds.read(serviceId(ref));
    const toMs = settledUntilMs(Date.now());
    const texts = Array.from({ length: windowMs / SECOND_MS }, (_, age) =>
      seconds.at(toMs - (age + 1) * SECOND_MS)?.get(TOTAL),
    );
    return quantileMs(
      sumCells(texts.filter((text) => text !== undefined).map(fromText)).latency,
      0.99,
    );
  }
}
