import { TRACE_LIMITS, type Rule, type TraceRow, type TraceSegment } from '@spillway/contracts';
import type { Clock } from '../clock';
import { canonicalAddress, clientOf } from '../match/address';
import { normalizePath } from '../match/path';
import type { Request } from '../match/request';
import { recordedFor, veil } from './attributes';
import { hashText } from '../experiments/hash';
import { levelFor, rankOfKey, runsOf, seededRandom } from './sampling';

/** The requests that an instance looks at between two reports. Later ones cost one field test. */
export const MAX_SEEN = 10_000;
/** Records a second: a service's instances divide the first, and each has at least the second. */
const FLEET_RECORDS = 1_000;
const LEAST_RECORDS = 20;
/** Unused records are saved up, so that a spike is sampled no thinner than it has to be. */
const SAVED_SECONDS = 30;
const SPENT_AT_ONCE = 0.1;
/** The part of the records that goes to runs. The samplers divide the rest. */
const RUNS_SHARE = 0.3;

export interface RecorderHost {
  /** True while the recorder has room. The engine takes its short paths only when it is false. */
  recording: boolean;
  readonly clock: Clock;
  readonly keySecret: string;
  readonly ipv6Prefix: number;
  readonly instances: number;
  serverNowMs(): number;
}

/** One request as it came. Nothing is hashed or normalised unless it is chosen for the trace. */
export class Arrival {
  readonly resource: string;
  readonly outbound: boolean;
  readonly cost: number;
  readonly values: (string | undefined)[] = [];
  refusedBy: string | undefined = undefined;
  run: TraceRow[5] = null;

  constructor(
    request: Request,
    /** The name under which it is reported, which has a bounded length. */
    resource: string,
    readonly atMs: number,
    private readonly attributes: readonly string[],
  ) {
    this.resource = resource;
    this.outbound = request.direction === 'outbound';
    this.cost = request.options?.cost ?? 1;
    this.read(request);
  }

  read(request: Request): void {
    const { attributes, values } = this;
    for (let index = 0; index < attributes.length; index++) {
      values[index] = request.peek(attributes[index]!);
    }
  }
}

/** Notes requests as they come, and at each report samples them down to this instance's budget. */
export class Recorder {
  private arrivals: Arrival[] = [];
  private recorded = recordedFor([]);
  /** Rules whose attributes are to be recorded from the next segment on. */
  private nextRules: readonly Rule[] | undefined = undefined;
  private saved = Infinity;
  private readonly random = seededRandom();

  constructor(private readonly host: RecorderHost) {
    host.recording = true;
  }

  follow(rules: readonly Rule[]): void {
    this.nextRules = rules;
  }

  note(request: Request, resource: string, nowMs: number): Arrival {
    if (this.nextRules && this.arrivals.length === 0) {
      this.recorded = recordedFor(this.nextRules);
      this.nextRules = undefined;
    }
    const arrival = new Arrival(request, resource, nowMs, this.recorded.attributes);
    if (this.arrivals.push(arrival) >= MAX_SEEN) this.host.recording = false;
    return arrival;
  }

  /** What was noted since the last call. */
  drain(): TraceSegment | undefined {
    const rate = Math.max(LEAST_RECORDS, FLEET_RECORDS / this.host.instances);
    this.saved = Math.min(this.saved + rate, rate * SAVED_SECONDS);
    // Without the fleet's secret there is no keyed hash, so nothing may leave.
    const segment = this.arrivals.length > 0 && this.host.keySecret ? this.sample() : undefined;
    this.arrivals = [];
    this.host.recording = true;
    return segment;
  }

  private sample(): TraceSegment | undefined {
    const { arrivals, host } = this;
    const { attributes, samplers } = this.recorded;
    const room = Math.max(LEAST_RECORDS, this.saved * SPENT_AT_ONCE);
    const whole = arrivals.length <= room;
    const ranks = samplers.map((attribute) => this.ranksBy(attribute));
    const inUse = ranks.filter((each) => each.some((rank) => rank >= 0)).length;
    const keysRoom = (room * (1 - RUNS_SHARE)) / inUse;
    const levels = ranks.map((each) => (whole ? 0 : levelFor(each, keysRoom)));

    const startMs = arrivals[0]!.atMs;
    const offset = ({ atMs }: Arrival): number => Math.round(atMs - startMs);
    const runsRoom = whole ? arrivals.length : room * (inUse > 0 ? RUNS_SHARE : 1);
    for (const run of runsOf(arrivals, runsRoom)) {
      const chosen = run[Math.floor(this.random() * run.length)]!;
      chosen.run = [run.length, offset(run[0]!), offset(run.at(-1)!)];
    }
    const rows: TraceRow[] = [];
    for (const [index, arrival] of arrivals.entries()) {
      if (!arrival.run && !ranks.some((each, which) => each[index]! >= levels[which]!)) continue;
      rows.push([
        offset(arrival),
        arrival.resource,
        arrival.outbound ? 1 : 0,
        arrival.cost,
        arrival.refusedBy ?? null,
        arrival.run,
        ranks.map((each) => each[index]!),
        arrival.values.map((value, column) =>
          value === undefined ? null : veil(attributes[column]!, value, host.keySecret),
        ),
      ]);
    }
    this.saved -= rows.length;
    const text = JSON.stringify(rows);
    if (text.length > TRACE_LIMITS.rowsLength) return undefined;
    return {
      fromMs: Math.round(host.serverNowMs() - (host.clock.now() - startMs)),
      attributes,
      samplers: samplers.map((attribute, which) => [attribute, levels[which]!]),
      seen: arrivals.length,
      rows: text,
    };
  }

  /** As with a rule's key, the client's address stands in for a missing value. Without both: -1. */
  private ranksBy(attribute: string): Int16Array {
    const { arrivals, host, recorded } = this;
    const seed = hashText(host.keySecret, 0);
    const column = attribute === 'ip' ? -1 : recorded.attributes.indexOf(attribute);
    const ipColumn = recorded.attributes.indexOf('ip');
    const ranks = new Int16Array(arrivals.length);
    for (let index = 0; index < ranks.length; index++) {
      const { values } = arrivals[index]!;
      const ip = values[ipColumn];
      let key = values[column];
      if (key === undefined) key = ip && clientOf(canonicalAddress(ip), host.ipv6Prefix);
      else if (attribute === 'path') key = normalizePath(key);
      ranks[index] = key === undefined ? -1 : rankOfKey(key, seed);
    }
    return ranks;
  }
}
