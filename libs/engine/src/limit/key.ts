import { createHash } from 'node:crypto';
import {
  canonicalAttribute,
  isCredential,
  RULE_DEFAULTS,
  type LimitRule,
} from '@spillway/contracts';
import { detach } from '../match/detach';
import type { Request } from '../match/request';
import { DIGEST_LENGTH, keyedHash, veilPath, veilSegment } from './private-text';

/** Keys that the engine makes up start with this, and a given key that does gets a second one. */
const MARK = '~';
const MARK_CODE = MARK.charCodeAt(0);
export const LONGEST_KEY = 128;
/** Each part of a key of several, with its escapes and a `|` after it. */
const PART = /((?:\\.|[^\\|])*)\|/gs;

/** True for text that is its own key. */
export function isPlainKey(text: string): boolean {
  return text.length <= LONGEST_KEY && text.length > 0 && text.charCodeAt(0) !== MARK_CODE;
}

function bounded(key: string): string {
  if (key.length <= LONGEST_KEY) return key;
  const digest = createHash('sha256').update(key, 'utf16le').digest('base64url');
  return `${MARK}long:${digest.slice(0, DIGEST_LENGTH)}`;
}

/** The key for text from a request. */
export function boundedKey(text: string): string {
  return bounded(text.length > 0 && text.charCodeAt(0) === MARK_CODE ? MARK + text : text);
}

/** The key of a request that is known only by its client's address. */
export function addressKey(client: string): string {
  return bounded(`${MARK}ip:${client}`);
}

/** A URL may carry a credential under any name. */
function veilOf(attribute: string): typeof veilPath | undefined {
  if (attribute === 'path') return veilPath;
  return attribute.startsWith('query.') ? veilSegment : undefined;
}

const isMadeUp = (key: string): boolean => key.startsWith(MARK) && key[1] !== MARK;

/** Turns a request into the key of a rule's counter. Different values never give one key. */
export class KeyMaker {
  readonly by: readonly string[];
  private readonly onMissing: NonNullable<LimitRule['onMissing']>;
  private readonly credential: boolean;
  private readonly fromUrl: boolean;

  constructor(rule: LimitRule) {
    this.by = (rule.by ?? []).map((name) => detach(canonicalAttribute(name)));
    this.onMissing = rule.onMissing ?? RULE_DEFAULTS.onMissing;
    this.credential = this.by.some(isCredential);
    this.fromUrl = this.by.some(veilOf);
  }

  /** Undefined when an attribute is missing and the rule skips or refuses such requests. */
  keyOf(request: Request): string | undefined {
    const { by } = this;
    let key = '';
    for (let index = 0; index < by.length; index++) {
      const part = request.keyPart(by[index]!);
      if (part === undefined) return this.missingKey(request);
      if (by.length === 1) key = part;
      else key += (index > 0 ? '|' : '') + part.replace(/[\\|]/g, '\\$&');
    }
    return boundedKey(key);
  }

  /** What `keyOf` made the key from. Undefined for one that was made up, or too long to keep. */
  attributesOf(key: string): Record<string, string> | undefined {
    if (isMadeUp(key)) return undefined;
    const text = key.startsWith(MARK) ? key.slice(1) : key;
    const parts =
      this.by.length === 1
        ? [text]
        : this.partsOf(text).map((part) => part.replace(/\\(.)/gs, '$1'));
    return Object.fromEntries(this.by.map((name, index) => [name, parts[index]!]));
  }

  /** The key as it may leave the instance. */
  publicKey(key: string, secret: string): string {
    if (this.credential) return keyedHash(key, secret);
    if (!this.fromUrl || isMadeUp(key)) return key;
    const veiled = this.partsOf(key)
      .map((part, index) => veilOf(this.by[index]!)?.(part, secret) ?? part)
      .join('|');
    return veiled.length > LONGEST_KEY ? keyedHash(key, secret) : veiled;
  }

  private partsOf(key: string): string[] {
    return this.by.length === 1 ? [key] : [...`${key}|`.matchAll(PART)].map(([, part]) => part!);
  }

  private missingKey(request: Request): string | undefined {
    if (this.onMissing === 'skip' || this.onMissing === 'refuse') return undefined;
    const client = this.onMissing === 'ip' ? request.keyPart('ip') : undefined;
    return client === undefined ? `${MARK}missing` : addressKey(client);
  }
}
