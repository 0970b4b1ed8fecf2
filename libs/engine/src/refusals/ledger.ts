import { MAX_REFUSAL_ROWS, type RefusalReport, type RefusalRow } from '@spillway/contracts';
import type { Attributes, RefusalReason } from '../decision';
import { addressKey, boundedKey, type KeyMaker } from '../limit/key';
import { HASH_MARK } from '../limit/private-text';
import { detach } from '../match/detach';
import { Request, type Surroundings } from '../match/request';

/** Between two reports, so that a flood of keys under one rule leaves room for the other rules. */
const KEYS_PER_RULE = 250;
const LEAST_ROWS = 25;

export interface LedgerHost extends Surroundings {
  readonly keySecret: string;
  readonly instances: number;
  serverNowMs(): number;
}

export interface Refuser {
  readonly name: string;
  readonly keys?: KeyMaker;
}

/** The first refusal of a key by a rule since the last report. */
export interface FirstRefusal extends Omit<RefusalRow, 'count' | 'reason'> {
  reason: RefusalReason;
}

interface Tally extends FirstRefusal {
  count: number;
  /** How many keys its rule had refused before it. */
  readonly place: number;
}

/** Who was refused, where the rule has no key of its own. */
function clientKey(request: Request): string {
  const user = request.peek('user');
  if (user) return boundedKey(user);
  return request.peek('ip') ? addressKey(request.keyPart('ip')!) : '';
}

/**
 * Counts refusals by rule and key. A key takes one entry however often it is refused, so a flood
 * from it pushes out nobody, and costs two comparisons a refusal.
 */
export class RefusalLedger {
  /** Callers test this first. */
  open = false;
  onFirst: ((refusal: FirstRefusal, earlier: number) => void) | undefined = undefined;
  private revision = 0;
  private tallies: Tally[] = [];
  private dropped = 0;
  /** Every refusal so far. */
  private total = 0;
  private readonly byRule = new Map<Refuser, Map<string, Tally>>();
  private lastRule: Refuser | undefined = undefined;
  private lastKeys = new Map<string, Tally>();
  private lastKey = '';
  private lastTally: Tally | undefined = undefined;

  constructor(private readonly host: LedgerHost) {}

  setRevision(revision: number): void {
    if (revision !== this.revision) this.forgetKeys();
    this.revision = revision;
  }

  noteRequest(rule: Refuser, request: Request, resource: string, reason: RefusalReason): void {
    const key = rule.keys?.by.length ? rule.keys.keyOf(request) : undefined;
    this.note(rule, key ?? clientKey(request), resource, reason);
  }

  /** For the short path, which has no `Request` and knows the key of a rule that has one. */
  notePlain(rule: Refuser, key: string, resource: string, attributes?: Attributes): void {
    if (key !== '' || (attributes?.user ?? attributes?.ip) == null) {
      return this.note(rule, key, resource, 'rate');
    }
    const request = new Request(resource, 'inbound', attributes, undefined, this.host);
    this.noteRequest(rule, request, resource, 'rate');
  }

  drain(): RefusalReport | undefined {
    const { host, tallies, dropped } = this;
    if (tallies.length + dropped === 0) return undefined;
    const room = Math.max(LEAST_ROWS, MAX_REFUSAL_ROWS / host.instances);
    const report: RefusalReport = { rows: [], dropped };
    for (const { place, ...row } of tallies.sort((a, b) => a.place - b.place)) {
      // A hash that was made without the fleet's secret could be guessed at, and found by nobody.
      const unkeyed = !host.keySecret && row.key.includes(HASH_MARK);
      if (report.rows.length < room && !unkeyed) report.rows.push(row);
      else report.dropped += row.count;
    }
    this.tallies = [];
    this.dropped = 0;
    this.forgetKeys();
    return report;
  }

  private note(rule: Refuser, key: string, resource: string, reason: RefusalReason): void {
    if (rule !== this.lastRule) this.turnTo(rule);
    if (this.lastKeys.size >= KEYS_PER_RULE) this.dropped++;
    else if (key === this.lastKey && this.lastTally) this.lastTally.count++;
    else {
      this.lastKey = key;
      this.lastTally = this.lastKeys.get(key) ?? this.add(rule, key, resource, reason);
      if (this.lastTally) this.lastTally.count++;
      else this.dropped++;
    }
    this.total++;
  }

  private turnTo(rule: Refuser): void {
    this.lastRule = rule;
    this.lastTally = undefined;
    this.lastKeys = this.byRule.get(rule) ?? new Map();
    this.byRule.set(rule, this.lastKeys);
  }

  private add(
    rule: Refuser,
    key: string,
    resource: string,
    reason: RefusalReason,
  ): Tally | undefined {
    const { host, revision, lastKeys } = this;
    if (this.tallies.length >= MAX_REFUSAL_ROWS && lastKeys.size >= LEAST_ROWS) return undefined;
    const shown = rule.keys?.publicKey(detach(key), host.keySecret) ?? detach(key);
    const atMs = Math.round(host.serverNowMs());
    const first = { atMs, rule: rule.name, reason, key: shown, resource, revision };
    const tally = { ...first, count: 0, place: lastKeys.size };
    lastKeys.set(key, tally);
    this.tallies.push(tally);
    this.onFirst?.(first, this.total);
    return tally;
  }

  private forgetKeys(): void {
    if (this.byRule.size > 0) this.byRule.clear();
    this.lastRule = undefined;
  }
}
