import { GROUPS, LIMITS, nameSchema, type BaggageSettings, type Group } from '@spillway/contracts';
import { compileMatches, type Matcher } from '../match/compile-match';
import type { Request } from '../match/request';

/** A request's groups by experiment. Each travels in W3C baggage as `spillway.NAME=GROUP`. */
export type Colours = ReadonlyMap<string, Group>;

export const BAGGAGE_ATTRIBUTE = 'header.baggage';
const PREFIX = 'spillway.';
/** What the W3C recommendation has every receiver carry. */
const MAX_LENGTH = 8_192;
const MAX_MEMBERS = 64;
const NONE: Colours = new Map();

function membersOf(header: string): string[] {
  return header.split(',').flatMap((member) => member.trim() || []);
}

function readColours(header: string): Colours {
  if (header.length > MAX_LENGTH || !header.includes(PREFIX)) return NONE;
  const colours = new Map<string, Group>();
  for (const member of membersOf(header)) {
    if (!member.startsWith(PREFIX) || colours.size >= LIMITS.experiments) continue;
    const [name, value] = member.slice(PREFIX.length).split(/[=;]/, 2);
    const group = GROUPS.find((known) => known === value?.trim());
    if (group && nameSchema.safeParse(name!.trim()).success) colours.set(name!.trim(), group);
  }
  return colours;
}

/** `header` with `colours` in place of its own. Other members stay, and have first claim on room. */
export function writeColours(header: string, colours: Colours): string | undefined {
  const members = membersOf(header).filter((member) => !member.startsWith(PREFIX));
  let length = members.join().length;
  for (const [name, group] of colours) {
    const member = `${PREFIX}${name}=${group}`;
    length += member.length + 1;
    if (length <= MAX_LENGTH && members.length < MAX_MEMBERS) members.push(member);
  }
  return members.join() || undefined;
}

/** The colours that requests arrive with. Anyone can send the header, so only trusted callers count. */
export class InboundColours {
  private trusts: Matcher | undefined = undefined;
  private lastHeader = '';
  private last = NONE;

  follow(settings: BaggageSettings | undefined): void {
    this.trusts = settings && compileMatches(settings.trust);
  }

  get trustsAnyone(): boolean {
    return this.trusts !== undefined;
  }

  of(request: Request): Colours {
    const header = this.trusts && request.get(BAGGAGE_ATTRIBUTE);
    if (!header || !this.trusts!(request)) return NONE;
    if (header !== this.lastHeader) [this.lastHeader, this.last] = [header, readColours(header)];
    return this.last;
  }
}
