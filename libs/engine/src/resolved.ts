import type {
  BreakerHold,
  Experiment,
  Injection,
  Match,
  Policy,
  Preset,
  Rule,
  Schedule,
} from '@spillway/contracts';

export interface ActiveHold extends BreakerHold {
  readonly cause: string;
  readonly expiresAtMs: number | undefined;
}

export interface ActiveDrill extends Injection {
  readonly id: string;
  readonly sinceMs: number;
  readonly expiresAtMs: number;
}

/** The versions of a rule that presets change for some requests and not for others. */
export interface Variants<R extends Rule = Rule> {
  readonly excepts: readonly (Match | Match[])[];
  /** Bit `i` of the index is set for a request that `excepts[i]` spares. */
  readonly rules: readonly R[];
  /**
   * With one, `rules` holds those versions three times: outside its experiment, and for each group.
   * Its class is not named here, because the dashboard reads these types and has no Node.
   */
  readonly assigner?: object;
}

/** A rule as it holds for an experiment's treatment group. */
export interface Treatment {
  readonly experiment: Experiment;
  readonly rule: Rule;
  readonly variants: Variants | undefined;
}

/** What is in force at one moment. */
export interface Resolved {
  /** As schedules and a trial leave it, with the SLA's rules among its own. */
  readonly policy: Policy;
  /** Those in force, in the policy's order. */
  readonly schedules: readonly Schedule[];
  /** As they hold for a request that no preset spares. */
  readonly rules: readonly Rule[];
  readonly variants: ReadonlyMap<string, Variants>;
  /** Those that are neither paused nor halted. */
  readonly experiments: readonly Experiment[];
  /** By the name of the rule. */
  readonly treatments: ReadonlyMap<string, Treatment>;
  /** Lowest first. The last is the one that was activated. */
  readonly presets: readonly Preset[];
  /** When that one ends, on the server's clock. */
  readonly degradedUntilMs: number | undefined;
  /** The hold that wins comes first: one on a resource before one on a whole rule, then the newest. */
  readonly holds: readonly ActiveHold[];
  /** Whether the shadow switch is on. `rules` follow it already, and presets' refusals must too. */
  readonly shadow: boolean;
  readonly drill: ActiveDrill | undefined;
  /** When this stops being true, on the server's clock. */
  readonly untilMs: number;
}
