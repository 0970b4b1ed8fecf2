import type { AccessRule } from '@spillway/contracts';
import type { Variants } from '../layers';
import { compileMatches, type Matcher } from '../match/compile-match';
import type { Call } from './call';
import { refusal } from './decisions';
import { Gate } from './gate';

export class AccessGate extends Gate<AccessRule> {
  readonly needsEnd = false;
  /** A `deny` rule has no `only`, and an empty list holds for no request. */
  private permits!: Matcher;

  override update(rule: AccessRule, variants?: Variants<AccessRule>): void {
    super.update(rule, variants);
    this.permits = compileMatches(rule.only);
  }

  reserve(call: Call): boolean {
    if (!this.permits(call))
      return this.tolerates(call) || call.refuse(refusal(this.name, 'access'));
    this.passed++;
    return true;
  }
}
