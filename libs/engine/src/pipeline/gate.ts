import { ruleIdentity, splitHttpResource, type Rule, type RuleReport } from '@spillway/contracts';
import type { Outcome } from '../decision';
import type { Assigner } from '../experiments/assigner';
import type { GroupMark } from '../experiments/group-gates';
import { sideOf } from '../experiments/place';
import type { Variants } from '../layers';
import { compileMatch, compileMatches, textValues, type Matcher } from '../match/compile-match';
import { areLiterals, routesOf, type Route } from '../match/match-index';
import type { Request } from '../match/request';
import { shadowKey } from '../stats/shadow-key';
import { TopKeys } from '../stats/top-keys';
import type { Call } from './call';
import type { Stage } from './order';

/** What a gate has set aside for one call. It is refunded, or concluded and released, once. */
export interface Reservation {
  readonly gate: Gate;
  next: Reservation | undefined;
  /** A later rule refused: the call must cost nothing. */
  refund(nowMs: number): void;
  /** The call has waited in a later rule's queue. True when that puts this out of date. */
  outdate?(): boolean;
  /** False when it has to be made anew, being out of date or for a key that is no longer the call's. */
  stands?(call: Call): boolean;
  /** The call's outcome is known. After a timeout, its work may still be running. */
  conclude?(outcome: Outcome, durationMs: number, nowMs: number): void;
  /** The call's work has ended. */
  release?(nowMs: number): void;
}

/** One rule, compiled, with its state. An edit that keeps the rule's identity keeps its gate. */
export abstract class Gate<R extends Rule = Rule> {
  readonly name: string;
  readonly identity: string;
  /** Its place in the pipeline. */
  order = 0;
  /** The rule as it holds for each set of presets that can spare a request. Mostly just one. */
  versions: readonly R[] = [];
  private spared: readonly Matcher[] = [];
  /** That of the experiment that changes the rule. */
  assigner: Assigner | undefined = undefined;
  /** Resources that it is confined to by name. That part of `match` needs no test for them. */
  resources: readonly string[] | undefined = undefined;
  routes: readonly Route[] = [];
  meetsProbes = false;
  /** The rest of `match`, with `except`; undefined when that holds for every request. */
  matches: Matcher | undefined = undefined;
  /** True when only an experiment can keep a request for its resources from it. */
  forAll = false;
  passed = 0;
  refused = 0;
  protected shadowed = 0;
  /** Whom shadow mode has spared, for a rule that has no keys of its own. */
  private sparedKeys: TopKeys | undefined = undefined;
  private matching = '';
  /** True when it can only apply to a call that will be settled. */
  abstract readonly needsEnd: boolean;

  constructor(
    public rule: R,
    readonly group?: GroupMark,
  ) {
    this.name = rule.name;
    this.identity = group?.identity ?? ruleIdentity(rule);
  }

  get off(): boolean {
    return this.versions.every(({ mode }) => mode === 'off');
  }

  get stage(): Stage {
    return this.rule.kind;
  }

  /** Called before first use, and after each edit. */
  update(rule: R, variants?: Variants<R>): void {
    this.rule = rule;
    this.versions = variants?.rules ?? [rule];
    this.spared = variants?.excepts.map(compileMatches) ?? [];
    this.assigner = variants?.assigner as Assigner | undefined;
    const varies = this.spared.length > 0 || !!variants?.rules.some(({ mode }) => mode === 'off');
    // The usual edit changes a number, and then the matchers stand.
    const matching = JSON.stringify([rule.match, rule.except, this.spared.length, varies]);
    if (matching !== this.matching) this.compile(rule, varies);
    this.matching = matching;
  }

  /** Lets the call through, having added any reservation to it, or refuses it through `Call.refuse`. */
  abstract reserve(call: Call): boolean | Promise<boolean>;

  /** The rule is out of use. `lifted` says that nothing replaces it, so waiting calls may go on. */
  close?(lifted: boolean): void;

  /** True when `drain` would have nothing to say. Most rules of a large policy are idle. */
  get idle(): boolean {
    return this.passed <= 0 && this.refused + this.shadowed === 0;
  }

  drain(): RuleReport {
    const { refused, shadowed } = this;
    const passed = Math.max(0, this.passed);
    this.passed -= passed;
    this.refused = this.shadowed = 0;
    const state = { withoutStore: 0, evicted: 0, keys: 0, held: 0, queued: 0 };
    const topKeys = this.sparedKeys?.drain() ?? [];
    return { rule: this.name, passed, refused, shadowed, ...state, topKeys };
  }

  /** The request's index in `versions`. */
  protected versionOf(request: Request): number {
    const { assigner } = this;
    let version = assigner ? sideOf(assigner.placeOf(request)) << this.spared.length : 0;
    for (let bit = 0; bit < this.spared.length; bit++) {
      if (this.spared[bit]!(request)) version |= 1 << bit;
    }
    return version;
  }

  ruleFor(request: Request): R {
    return this.versions[this.versionOf(request)]!;
  }

  protected shadows(request: Request): boolean {
    return this.ruleFor(request).mode === 'shadow';
  }

  /** Counts a request that this rule objects to. True when shadow mode lets it through anyway. */
  protected tolerates(call: Call): boolean {
    if (!this.shadows(call)) {
      this.refused++;
      return false;
    }
    this.shadowed++;
    const keyed = 'by' in this.rule && this.rule.by?.length;
    if (!keyed) (this.sparedKeys ??= new TopKeys()).add(shadowKey(call));
    return true;
  }

  private compile(rule: R, varies: boolean): void {
    const { resource, ...others } = rule.match ?? {};
    const names = textValues(resource);
    const byName = areLiterals(names) && !names.some(splitHttpResource);
    this.resources = byName ? [...new Set(names)] : undefined;
    this.routes = routesOf(rule.match);
    this.meetsProbes =
      rule.kind === 'access' || this.routes.some(({ path }) => !/[*]|\/:/.test(path));
    const match = byName ? others : (rule.match ?? {});
    const included = Object.keys(match).length > 0 ? compileMatch(match) : undefined;
    const excluded = rule.except && compileMatches(rule.except);
    this.forAll = !included && !excluded && this.spared.length === 0;
    this.matches =
      excluded || varies
        ? (call) =>
            !(varies && this.ruleFor(call).mode === 'off') &&
            (!included || included(call)) &&
            !excluded?.(call)
        : included;
  }
}
