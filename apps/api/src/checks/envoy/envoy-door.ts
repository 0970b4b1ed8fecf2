import {
  ENVOY_OVERRIDE_PREFIX,
  ENVOY_UNIT_MS,
  ENVOY_UNITS,
  formatDuration,
  type EnvoyUnit,
  type Policy,
  type RateRule,
} from '@spillway/contracts';
import { selectorOf, type Attributes } from '@spillway/engine';
import type { Door } from '../decider';

/** Attributes of a descriptor that brings its own limit. */
export const OVERRIDE_UNIT = 'envoy.unit';
/** The word "key" has the engine hash its value, which may hold a credential. */
export const OVERRIDE_KEY = 'envoy.key';

export const overrideRuleName = (unit: EnvoyUnit): string =>
  ENVOY_OVERRIDE_PREFIX + unit.toLowerCase();

/** They count the descriptors that bring their own limit, which stands in for the one here. */
const OVERRIDE_RULES = ENVOY_UNITS.map<RateRule>((unit) => ({
  name: overrideRuleName(unit),
  kind: 'rate',
  match: { [OVERRIDE_UNIT]: unit },
  algorithm: 'fixed-window',
  limit: 1,
  per: formatDuration(ENVOY_UNIT_MS[unit]),
  by: [OVERRIDE_KEY],
  scope: 'cluster',
}));

type Selector = (descriptor: Attributes) => boolean;

interface Special {
  readonly name: string;
  readonly selects: Selector;
  readonly quotaMode: boolean;
  readonly replacers: readonly Selector[];
}

/** What the `envoy` terms of a policy's rules make of the descriptors of one request. */
export class EnvoyTerms {
  private readonly special: Special[];

  constructor({ rules = [] }: Policy) {
    this.special = rules
      .filter((rule): rule is RateRule => rule.kind === 'rate' && rule.mode !== 'off')
      .filter(({ envoy }) => envoy)
      .map((rule) => ({
        name: rule.name,
        selects: selectorOf(rule),
        quotaMode: rule.envoy!.quotaMode ?? false,
        replacers: rule.envoy!.replacedBy?.map(selectorOf) ?? [],
      }));
  }

  /** The rules that `descriptor` loses to the others, and whether one in quota mode is left. */
  of(descriptor: Attributes, all: readonly Attributes[]): { replaced: string[]; quota: boolean } {
    const replaced: string[] = [];
    let quota = false;
    for (const { name, selects, quotaMode, replacers } of this.special) {
      if (!selects(descriptor)) continue;
      if (replacers.some((replacer) => all.some(replacer))) replaced.push(name);
      else quota ||= quotaMode;
    }
    return { replaced, quota };
  }
}

/** Envoy's gRPC service and `/json`. Envoy itself waits 20 ms unless told otherwise. */
export const ENVOY_DOOR: Door<EnvoyTerms> = {
  name: 'envoy',
  storeDeadlineMs: 10,
  policyOf: (saved) => ({ ...saved, rules: [...(saved.rules ?? []), ...OVERRIDE_RULES] }),
  prepare: (_engine, saved) => new EnvoyTerms(saved),
};
