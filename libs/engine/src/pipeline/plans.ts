import {
  LIMITS,
  OVERFLOW_RESOURCE,
  splitHttpResource,
  type Direction,
  type ResourceReport,
} from '@spillway/contracts';
import { BreakerGate } from '../breaker/breaker-gate';
import type { Attributes } from '../decision';
import { EnrolGate } from '../experiments/enrol-gate';
import { GroupedCheck } from '../experiments/grouped-check';
import { GroupedGuard } from '../experiments/grouped-guard';
import { LimitGate } from '../limit/limit-gate';
import { PlainCheck } from '../limit/plain-check';
import { detach } from '../match/detach';
import type { MatchIndex } from '../match/match-index';
import type { Request } from '../match/request';
import { ResourceStats } from '../stats/resource-stats';
import type { Gate } from './gate';
import { inOrder, type RuleSet } from './rule-set';

/** A resource that was idle for this many reports gives up its place. */
const IDLE_REPORTS = 900;

interface PlanHost {
  readonly labels: Attributes;
  /** The direction of a `check` that states none. */
  readonly checks: Direction;
}

/** What the rules in force mean for one resource, worked out once. */
export class Plan {
  /** The only rule that `check` needs, when that is a plain rate rule. */
  sole: PlainCheck | GroupedCheck | undefined = undefined;
  /** The only rule that `guard` needs, when that is a breaker for every request. */
  soleBreaker: BreakerGate | GroupedGuard | undefined = undefined;
  /** Undefined when no rule is found by attribute or path. */
  index: MatchIndex<Gate> | undefined = undefined;
  rules: RuleSet | undefined = undefined;
  idleReports = 0;
  private gates: readonly Gate[] = [];

  constructor(
    /** The name under which it is reported and has its breakers. */
    readonly name: string,
    readonly inbound = new ResourceStats(),
    readonly outbound = new ResourceStats(),
  ) {}

  compile(resource: string, rules: RuleSet, { labels, checks }: PlanHost): this {
    this.rules = rules;
    this.gates = rules.gatesFor(resource);
    this.index = rules.index.empty ? undefined : rules.index;
    const [first, second] = this.gates.filter((gate) => !gate.needsEnd);
    const selfContained =
      !this.index || (this.index.misses(labels) && !splitHttpResource(resource));
    const plain = first instanceof LimitGate && first.plain && !second && selfContained;
    this.sole = plain ? new PlainCheck(first, this.name, this[checks]) : undefined;
    const [only] = this.gates;
    const alone = this.gates.length === 1 && only instanceof BreakerGate && !only.matches;
    this.soleBreaker = alone && selfContained ? only : undefined;
    if (selfContained && only instanceof EnrolGate) this.shortenForGroups(resource, checks);
    return this;
  }

  private shortenForGroups(resource: string, checks: Direction): void {
    const assigners = this.gates.flatMap((gate) => (gate instanceof EnrolGate ? gate.enrols : []));
    const ruling = this.gates.slice(assigners.length);
    const checked = ruling.filter((gate) => !gate.needsEnd);
    if (checks === 'inbound') this.sole = GroupedCheck.of(resource, this, checked, assigners);
    this.soleBreaker = GroupedGuard.of(ruling, assigners);
  }

  /** Every gate that could match, in pipeline order. */
  gatesFor(request: Request): readonly Gate[] {
    const found = this.index?.find(request);
    if (!found?.length) return this.gates;
    return found.length + this.gates.length === 1 ? found : inOrder(this.gates.concat(found));
  }
}

/** A plan for each resource, up to the stated limit. The rest are counted under one name. */
export class Plans {
  private readonly plans = new Map<string, Plan>();
  private readonly overflow = new Plan(OVERFLOW_RESOURCE);

  constructor(private readonly host: PlanHost) {}

  get(resource: string, rules: RuleSet): Plan {
    const plan = this.plans.get(resource) ?? this.add(resource);
    return plan.rules === rules ? plan : plan.compile(resource, rules, this.host);
  }

  /** Has each plan worked out again at its next use. */
  outdate(): void {
    for (const plan of this.plans.values()) plan.rules = undefined;
  }

  /** The resource's own rules, without a place among the names. */
  unnamed(resource: string, rules: RuleSet): Plan {
    return this.overflowing().compile(resource, rules, this.host);
  }

  drain(): ResourceReport[] {
    return [...this.plans.values(), this.overflow].flatMap((plan) => {
      const reports = (['inbound', 'outbound'] as const).flatMap(
        (direction) => plan[direction].drain(plan.name, direction) ?? [],
      );
      plan.idleReports = reports.length > 0 ? 0 : plan.idleReports + 1;
      if (plan.idleReports > IDLE_REPORTS && this.plans.delete(plan.name)) plan.rules = undefined;
      return reports;
    });
  }

  private overflowing(): Plan {
    return new Plan(OVERFLOW_RESOURCE, this.overflow.inbound, this.overflow.outbound);
  }

  private add(resource: string): Plan {
    if (typeof resource !== 'string' || resource === '') {
      throw new TypeError('A resource name must be a string that is not empty');
    }
    const fits = this.plans.size < LIMITS.resources && resource.length <= LIMITS.resourceNameLength;
    if (!fits || resource === OVERFLOW_RESOURCE) return this.overflowing();
    const plan = new Plan(detach(resource));
    this.plans.set(resource, plan);
    return plan;
  }
}
