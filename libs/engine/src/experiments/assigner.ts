import {
  GROUPS,
  shareRatio,
  type Direction,
  type Experiment,
  type GroupReport,
} from '@spillway/contracts';
import type { Attributes, Decision } from '../decision';
import { compileMatch, compileMatches, type Matcher } from '../match/compile-match';
import { DERIVED_ATTRIBUTES, Request, type Surroundings } from '../match/request';
import type { InboundColours } from './baggage';
import { assignedBy } from './division';
import { GroupStats } from './group-stats';
import { hashText } from './hash';
import { CONTROL, OUTSIDE, placeOn, PLACES, SIDE_OF, sideOf, TREATMENT } from './place';
import type { Place, Side } from './place';

/** The leading 24 bits of a hash are its point; the last ones are its cohort. */
const POINTS = 2 ** 24;

/**
 * One running experiment. A request's point is a hash of the experiment's name and its `by` values,
 * and it is treated when that lies below the share. So every instance agrees, experiments are
 * independent, and a greater share only adds to the treatment group.
 */
export class Assigner {
  experiment!: Experiment;
  private readonly seed: number;
  private threshold = 0;
  private by: readonly string[] = [];
  /** Set when that attribute alone decides. */
  plainBy: string | undefined = undefined;
  private matches: Matcher | undefined = undefined;
  private forced: readonly { side: Side; matches: Matcher }[] = [];
  /** Several gates ask about one request in a row. */
  private lastRequest: Request | undefined = undefined;
  private lastPlace: Place = OUTSIDE;
  private keyless = 0;
  /** Checks that the short path has admitted, by place. */
  private readonly checked = new Int32Array(PLACES);
  private readonly inbound = GROUPS.map((group) => new GroupStats(group, 'inbound'));
  private readonly outbound = GROUPS.map((group) => new GroupStats(group, 'outbound'));

  constructor(
    readonly name: string,
    private readonly colours: InboundColours,
    private readonly host: Surroundings,
  ) {
    this.seed = hashText(name, 0);
  }

  follow(experiment: Experiment): this {
    if (experiment !== this.experiment) this.compile(experiment);
    const [first, second] = this.by;
    const extras = second ?? this.matches ?? this.forced[0];
    const plain = !extras && !this.colours.trustsAnyone && !DERIVED_ATTRIBUTES.has(first!);
    this.plainBy = plain ? first : undefined;
    this.lastRequest = undefined;
    return this;
  }

  placeOf(request: Request): Place {
    return request === this.lastRequest ? this.lastPlace : this.placeAnew(request);
  }

  /** For a request whose attributes may have changed. */
  placeAnew(request: Request): Place {
    this.lastPlace = this.assign(request);
    this.lastRequest = request;
    return this.lastPlace;
  }

  /** For the short paths, which have no `Request`. */
  placePlain(resource: string, direction: Direction, attributes: Attributes | undefined): Place {
    const key = this.plainBy === undefined ? undefined : attributes?.[this.plainBy];
    if (typeof key === 'string' && key !== '') return this.placeKey(key);
    return this.placeFully(resource, direction, attributes);
  }

  /** For a value of `plainBy`. */
  placeKey(key: string): Place {
    return this.byShare(hashText(key, this.seed));
  }

  countCheck(place: Place, decision: Decision): void {
    if (decision.allowed) this.checked[place]!++;
    else if (place !== OUTSIDE) this.statsOf(place, 'inbound').refuse(place, decision);
  }

  /** Not for a place outside. */
  statsOf(place: Place, direction: Direction): GroupStats {
    return (direction === 'inbound' ? this.inbound : this.outbound)[sideOf(place) - CONTROL]!;
  }

  drain(): GroupReport[] {
    this.lastRequest = undefined;
    this.checked.forEach((calls, place) => {
      if (calls > 0 && place !== OUTSIDE) this.statsOf(place, 'inbound').admit(place, calls);
    });
    this.checked.fill(0);
    return [...this.inbound, ...this.outbound].flatMap((stats) => stats.drain(this.name));
  }

  private compile(experiment: Experiment): void {
    const { share, match = {}, version, force } = experiment;
    // Where the instance has no version of its own, as on a check endpoint, the request gives it.
    const asked = version !== undefined && this.host.labels.version === undefined;
    const wanted = asked ? { ...match, version } : match;
    this.experiment = experiment;
    this.threshold = Math.round(shareRatio(share) * POINTS);
    this.by = assignedBy(experiment);
    this.matches = Object.keys(wanted).length > 0 ? compileMatch(wanted) : undefined;
    this.forced = GROUPS.filter((group) => force?.[group]).map((group) => ({
      side: SIDE_OF[group],
      matches: compileMatches(force![group]),
    }));
  }

  private placeFully(resource: string, direction: Direction, attributes?: Attributes): Place {
    return this.assign(new Request(resource, direction, attributes, undefined, this.host));
  }

  private assign(request: Request): Place {
    if (this.plainBy !== undefined) {
      const key = request.get(this.plainBy);
      return key ? this.placeKey(key) : OUTSIDE;
    }
    if (this.matches !== undefined && !this.matches(request)) return OUTSIDE;
    const hash = this.hashOf(request);
    const side = this.givenSide(request);
    if (side !== OUTSIDE) return placeOn(side, hash ?? (this.keyless = (this.keyless + 1) | 0));
    return hash === undefined ? OUTSIDE : this.byShare(hash);
  }

  private givenSide(request: Request): Side {
    for (const { side, matches } of this.forced) if (matches(request)) return side;
    const colour = this.colours.trustsAnyone && this.colours.of(request).get(this.name);
    return colour ? SIDE_OF[colour] : OUTSIDE;
  }

  private hashOf(request: Request): number | undefined {
    let hash = this.seed;
    for (const name of this.by) {
      const part = request.keyPart(name);
      if (!part) return undefined;
      hash = hashText(part, hash);
    }
    return hash;
  }

  private byShare(hash: number): Place {
    return placeOn(hash >>> 8 < this.threshold ? TREATMENT : CONTROL, hash);
  }
}
