import { createHash, createHmac } from 'node:crypto';
import {
  canonicalAttribute,
  isCredential,
  RULE_DEFAULTS,
  type LimitRule,
} from '@spillway/contracts';
import { detach } from '../match/detach';
import type { Request } from '../match/request';

/** Keys that the engine makes up start with this, and a given key that does gets a second one. */
const MARK = '~';
const MARK_CODE = MARK.charCodeAt(0);
export const HASH_MARK = `${MARK}hash:`;
export const LONGEST_KEY = 128;
const DIGEST_LENGTH = 22;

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

export function keyedHash(text: string, secret: string): string {
  const digest = createHmac('sha256', secret).update(text, 'utf16le').digest('base64url');
  return HASH_MARK + digest.slice(0, DIGEST_LENGTH);
}

/** Turns a request into the key of a rule's counter. Different values never give one key. */
export class KeyMaker {
  readonly by: readonly string[];
  private readonly onMissing: NonNullable<LimitRule['onMissing']>;
  private readonly credential: boolean;

  constructor(rule: LimitRule) {
    this.by = (rule.by ?? []).map((name) => detach(canonicalAttribute(name)));
    this.onMissing = rule.onMissing ?? RULE_DEFAULTS.onMissing;
    this.credential = this.by.some(isCredential);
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
    const marked = key.startsWith(MARK);
    if (marked && key[1] !== MARK) return undefined;
    const text = marked ? key.slice(1) : key;
    const parts =
      this.by.length === 1
        ? [text]
        : [...`${text}|`.matchAll(/((?:\\.|[^\\|])*)\|/gs)].map(([, part]) =>
            part!.replace(/\\(.)/gs, '$1'),
          );
    return Object.fromEntries(this.by.map((name, index) => [name, parts[index]!]));
  }

  /** The key as it may leave the instance. */
  publicKey(key: string, secret: string): string {
    return this.credential ? keyedHash(key, secret) : key;
  }

  private missingKey(request: Request): string | undefined {
    if (this.onMissing === 'skip' || this.onMissing === 'refuse') return undefined;
    const client = this.onMissing === 'ip' ? request.keyPart('ip') : undefined;
    return client === undefined ? `${MARK}missing` : addressKey(client);
  }
}
