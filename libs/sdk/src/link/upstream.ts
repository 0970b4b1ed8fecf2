import type { Engine } from '@spillway/engine';
import type { HeldRules } from '../rules/held-rules';

/** What a source of rules (the server, or Redis) acts on, and whom it tells. */
export interface Upstream {
  readonly engine: Engine;
  readonly rules: HeldRules;
  /** A new snapshot is in force. */
  applied(): void;
  /** The service has this many instances. */
  counted(instances: number): void;
  /** The server was heard, or a connection to it ended or failed. */
  reachable(reachable: boolean): void;
}
