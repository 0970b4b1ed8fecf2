export {
  PolicyError,
  type FeatureValue,
  type FieldIssue,
  type Group,
  type Policy,
  type Rule,
  type SkippedRule,
} from '@spillway/contracts';
export {
  InjectedError,
  RefusedError,
  TimeoutError,
  type Attributes,
  type AttributeValue,
  type CallOptions,
  type Decision,
  type EnterOptions,
  type GuardContext,
  type GuardOptions,
  type HotKey,
  type Outcome,
  type Permit,
  type RefusalReason,
} from '@spillway/engine';
export type { SpillwayEvents } from './events';
export type { Logger } from './logger';
export type { RedisClient, SpillwayOptions, Timing } from './options';
export type { RuleSource, RulesStatus } from './rules/held-rules';
export { Spillway, type SpillwayStatus } from './spillway';
export type { RefusalEvent } from './refusal-events';
