import type { Feature, FeatureValue, Policy, Preset } from '@spillway/contracts';
import type { Assigner } from '../experiments/assigner';
import { sideOf, TREATMENT } from '../experiments/place';
import { compileMatch, compileMatches, type Matcher } from '../match/compile-match';
import { append } from '../match/match-index';
import type { Request } from '../match/request';

interface Case {
  readonly matches: Matcher;
  readonly value: FeatureValue;
}

/** The highest preset that sets a value and does not spare the request wins; then a treatment does. */
export class Features {
  private readonly cases = new Map<string, Case[]>();

  constructor(policy: Policy, presets: readonly Preset[], assigners: Iterable<Assigner>) {
    for (const { features, except } of presets.toReversed())
      this.add(features, compileMatches(except));
    for (const assigner of assigners) {
      const untreated: Matcher = (request) => sideOf(assigner.placeOf(request)) !== TREATMENT;
      this.add(assigner.experiment.features, untreated);
    }
    this.add(policy.features, () => false);
  }

  valueOf(name: string, request: Request): FeatureValue | undefined {
    return this.cases.get(name)?.find(({ matches }) => matches(request))?.value;
  }

  private add(features: Record<string, Feature> = {}, spared: Matcher): void {
    for (const [name, feature] of Object.entries(features)) {
      const layer = typeof feature === 'object' ? feature : { value: feature, cases: [] };
      for (const { match, value } of [...layer.cases, { match: {}, value: layer.value }]) {
        const fits = compileMatch(match);
        append(this.cases, name, {
          value,
          matches: (request) => fits(request) && !spared(request),
        });
      }
    }
  }
}
