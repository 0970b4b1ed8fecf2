import type { Batch } from './batch';
import { entryOf } from './groups';
import { ServiceSeconds } from './service-seconds';
import { oldestSecondMs } from './time';

const DEFAULT_BUDGET_BYTES = 256 * 1024 * 1024;
/** Long enough for the roll-ups to take over. An even share of 500 could be two of a large service's. */
const SPARED_SECONDS = 300;
/** Of the budget. A service that takes more is not spared. */
const NOISY_SHARE = 0.25;

/**
 * The whole fleet's last 15 minutes. Past its memory budget, the largest service loses its oldest
 * seconds first, so one noisy service costs the others nothing. Its last five minutes go last.
 */
export class Seconds {
  private readonly services = new Map<string, ServiceSeconds>();

  constructor(private readonly budgetBytes = DEFAULT_BUDGET_BYTES) {}

  get bytes(): number {
    let bytes = 0;
    for (const service of this.services.values()) bytes += service.bytes;
    return bytes;
  }

  /** Keeps nothing for a service that has not reported, whatever names readers ask for. */
  read(service: string): ServiceSeconds {
    return this.services.get(service) ?? new ServiceSeconds();
  }

  open(service: string): ServiceSeconds {
    return entryOf(this.services, service, () => new ServiceSeconds());
  }

  add(batch: Batch): void {
    const fromMs = oldestSecondMs(Date.now());
    for (const slice of batch.slices) {
      if (slice.secondMs >= fromMs) this.open(slice.service).add(slice);
    }
    while (this.bytes > this.budgetBytes) this.nextToTrim().dropOldest();
  }

  expire(): void {
    const fromMs = oldestSecondMs(Date.now());
    for (const [id, service] of this.services) {
      service.expire(fromMs);
      if (service.isEmpty) this.services.delete(id);
    }
  }

  clear(): void {
    this.services.clear();
  }

  private nextToTrim(): ServiceSeconds {
    const all = [...this.services.values()];
    const ample = all.filter(
      ({ length, bytes }) => length > SPARED_SECONDS || bytes > NOISY_SHARE * this.budgetBytes,
    );
    return ample.length > 0
      ? ample.reduce((a, b) => (b.bytes > a.bytes ? b : a))
      : all.reduce((a, b) => (b.length > a.length ? b : a));
  }
}
