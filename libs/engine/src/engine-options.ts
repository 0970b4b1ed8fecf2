import type { ProcessSensor } from './adaptive/health';
import type { Clock } from './clock';
import type { SharedCounters } from './counter';
import type { Layers } from './layers';

export interface EngineOptions {
  clock?: Clock;
  /** Attributes of every request, such as `version` and `zone`. */
  labels?: Readonly<Record<string, string>>;
  maxKeys?: number;
  /** IPv6 addresses that share this many leading bits are one client. */
  ipv6Prefix?: number;
  shared?: SharedCounters;
  /** Without one, event-loop delay, CPU and memory are never above a threshold. */
  sensor?: ProcessSensor;
  /** Whether `drain` also gives a sample of the traffic, and who was refused. */
  trace?: boolean;
  refusalLog?: boolean;
  /** Counts every rule in `shared`, whatever its `scope`. */
  sharesAll?: boolean;
}

export interface EngineContent extends Layers {
  keySecret?: string;
  /** For the refusal log. */
  revision?: number;
}
