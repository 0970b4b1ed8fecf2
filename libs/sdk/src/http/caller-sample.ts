import { CALLER_SAMPLE, LIMITS, nameSchema, type CallerReport } from '@spillway/contracts';
import type { RequestReader } from './framework';

/** Names the calling service to an internal host. */
export const CALLER_HEADER = 'spillway-caller';

/** A caller that stays is reported again after this many reports. */
const REMEMBERED_REPORTS = 60;
const MAX_REMEMBERED = 200;

/** Finds out who calls, from the first few requests of each second, so that the rest pay nothing. */
export class CallerSample {
  /** How many more requests to look at. */
  wanted = 0;
  #found: CallerReport[] = [];
  #reports = 0;
  readonly #told = new Set<string>();

  /** Anyone can send these headers, so they are checked and bounded. */
  look<Request>(reader: RequestReader<Request>, request: Request): void {
    this.wanted--;
    const caller = reader.header(request, CALLER_HEADER);
    if (typeof caller !== 'string') return;
    const host = reader.header(request, 'host');
    const fits = typeof host === 'string' && host.length <= LIMITS.resourceNameLength;
    const knownAs = fits && /^[!-~]+$/.test(host) ? host.toLowerCase() : '';
    const pair = `${caller} ${knownAs}`;
    if (this.#told.has(pair) || !nameSchema.safeParse(caller).success) return;
    if (this.#told.size >= MAX_REMEMBERED) this.#told.clear();
    this.#told.add(pair);
    this.#found.push({ caller, host: knownAs });
  }

  /** Gives the callers that are news, and starts on the next second. */
  renew(): CallerReport[] {
    const found = this.#found;
    this.#found = [];
    this.wanted = CALLER_SAMPLE;
    if (++this.#reports % REMEMBERED_REPORTS === 0) this.#told.clear();
    return found;
  }
}
