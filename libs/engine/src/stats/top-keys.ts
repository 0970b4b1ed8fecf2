import { detach } from '../match/detach';

const EXACT_REFUSALS = 1_000;
const SAMPLE_EVERY = 32;
const TRACKED = 256;
const REPORTED = 10;

/** The keys refused most: counted exactly up to 1,000 refusals a report, and sampled after that. */
export class TopKeys {
  private counts = new Map<string, number>();
  private seen = 0;
  private skip = 0;
  private random = 1;

  constructor(private readonly tracked = TRACKED) {}

  add(key: string): void {
    if (--this.skip <= 0) this.sample(key);
  }

  drain(): [key: string, refused: number][] {
    const top = this.top(REPORTED);
    this.counts.clear();
    this.seen = this.skip = 0;
    return top;
  }

  private sample(key: string): void {
    const exact = this.seen++ < EXACT_REFUSALS;
    // An uneven stride, so that traffic which repeats in a cycle is not always met at one point.
    this.random = (Math.imul(this.random, 1_103_515_245) + 12_345) >>> 1;
    this.skip = exact ? 1 : 1 + ((this.random >>> 8) % (2 * SAMPLE_EVERY - 1));
    const count = this.counts.get(key);
    if (count === undefined && this.counts.size >= this.tracked) {
      this.counts = new Map(this.top(this.tracked / 4));
    }
    this.counts.set(count ? key : detach(key), (count ?? 0) + (exact ? 1 : SAMPLE_EVERY));
  }

  top(count: number): [string, number][] {
    return [...this.counts].sort((a, b) => b[1] - a[1]).slice(0, count);
  }
}
