import { presetRuleName, type AccessRule, type Preset } from '@spillway/contracts';
import { compileMatches, type Matcher } from '../match/compile-match';
import type { Request } from '../match/request';
import type { Call } from '../pipeline/call';
import { refusal } from '../pipeline/decisions';
import { Gate } from '../pipeline/gate';

const READS = new Set([undefined, 'GET', 'HEAD', 'OPTIONS']);

function writes(request: Request): boolean {
  if (request.get('write') === 'true') return true;
  return request.direction === 'inbound' && !READS.has(request.get('method'));
}

export function refusesAnything(preset: Preset): boolean {
  return preset.readOnly === true || [preset.refuse ?? []].flat().length > 0;
}

/** The refusals of one active preset. */
export class PresetGate extends Gate<AccessRule> {
  readonly needsEnd = false;
  private refuses!: Matcher;
  private leftMs!: () => number;

  constructor(preset: Preset) {
    super({ name: presetRuleName(preset), kind: 'access', action: 'deny' });
  }

  override get stage(): 'degradation' {
    return 'degradation';
  }

  /** `leftMs` gives the time until the preset ends, or 0 when nobody knows. */
  follow({ refuse, readOnly, except }: Preset, leftMs: () => number, shadow: boolean): this {
    this.update({ ...this.rule, except, mode: shadow ? 'shadow' : 'enforce' });
    this.meetsProbes = false;
    const listed = compileMatches(refuse);
    this.refuses = readOnly ? (request) => writes(request) || listed(request) : listed;
    this.leftMs = leftMs;
    return this;
  }

  reserve(call: Call): boolean {
    if (!this.refuses(call)) return true;
    return this.tolerates(call) || call.refuse(refusal(this.name, 'degraded', this.leftMs()));
  }
}
