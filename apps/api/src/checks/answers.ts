import { canonicalAttribute, type FeaturesAnswer } from '@spillway/contracts';
import type { Attributes } from '@spillway/engine';
import type { Decider } from './decider';

/** A caller may write `header.X-Api-Key`, which rules know in lower case. */
export function canonicalAttributes(attributes?: Attributes | null): Attributes | undefined {
  if (!attributes) return undefined;
  for (const name in attributes) {
    if (canonicalAttribute(name) === name) continue;
    const entries = Object.entries(attributes);
    return Object.fromEntries(entries.map(([key, value]) => [canonicalAttribute(key), value]));
  }
  return attributes;
}

export function featuresOf(decider: Decider | undefined, attributes?: Attributes): FeaturesAnswer {
  if (!decider) return { level: 0, features: {} };
  const { engine, snapshot } = decider;
  const names = Object.keys(snapshot.policy?.features ?? {});
  const features = names.map((name) => [name, engine.feature(name, attributes)!]);
  return { level: engine.level, features: Object.fromEntries(features) };
}
