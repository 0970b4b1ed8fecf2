import { splitHttpResource, type AccessRule } from '@spillway/contracts';
import type { Outcome } from '../decision';
import { textValues } from '../match/compile-match';
import { areLiterals } from '../match/match-index';
import type { Call } from '../pipeline/call';
import { Gate, type Reservation } from '../pipeline/gate';
import type { Assigner } from './assigner';
import type { GroupStats } from './group-stats';
import { OUTSIDE, type Place } from './place';

/** A call's entry in its group's figures. It counts as admitted until a rule says otherwise. */
class Enrolment implements Reservation {
  next: Reservation | undefined = undefined;

  constructor(
    readonly gate: EnrolGate,
    private readonly call: Call,
    private readonly place: Place,
    private readonly stats: GroupStats,
  ) {
    stats.admit(place, 1);
  }

  refund(): void {
    const { decision } = this.call;
    this.stats.admit(this.place, -1);
    if (!decision.allowed && decision.reason !== 'aborted') this.stats.refuse(this.place, decision);
  }

  stands(call: Call): boolean {
    return this.gate.enrols.placeAnew(call) === this.place;
  }

  conclude(outcome: Outcome, durationMs: number): void {
    this.stats.end(this.place, outcome, durationMs);
  }
}

/** Counts calls by group and refuses none. As a gate, it costs nothing where no experiment runs. */
export class EnrolGate extends Gate<AccessRule> {
  readonly needsEnd = false;

  constructor(readonly enrols: Assigner) {
    super({ name: `experiment.${enrols.name}`, kind: 'access', action: 'deny' });
    // Resources that the experiment does not name never meet it. The assigner tests the rest.
    const resource = textValues(enrols.experiment.match?.resource);
    const named = areLiterals(resource) && !resource.some(splitHttpResource);
    this.update(named ? { ...this.rule, match: { resource } } : this.rule);
    this.meetsProbes = false;
  }

  override get stage(): 'experiment' {
    return 'experiment';
  }

  reserve(call: Call): boolean {
    const place = this.enrols.placeAnew(call);
    if (place !== OUTSIDE) {
      call.keep(new Enrolment(this, call, place, this.enrols.statsOf(place, call.direction)));
    }
    return true;
  }
}
