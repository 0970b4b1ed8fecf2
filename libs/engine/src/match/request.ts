import { splitHttpResource, type Direction } from '@spillway/contracts';
import type { Attributes, ProxiedOptions } from '../decision';
import { canonicalAddress, clientOf } from './address';
import { isPlainPath, normalizePath, resolvedPath } from './path';

export const DEFAULT_IPV6_PREFIX = 56;

/** What an instance adds to every request. */
export interface Surroundings {
  readonly labels: Attributes;
  readonly ipv6Prefix: number;
}

/** Attributes that are not read as they were given. */
export const DERIVED_ATTRIBUTES = new Set(['resource', 'direction', 'method', 'path', 'ip']);

function textOf(value: unknown): string | undefined {
  if (typeof value === 'string') return value;
  if (value == null || typeof value === 'function') return undefined;
  const { toString } = value as object;
  const hasText = typeof toString === 'function' && toString !== Object.prototype.toString;
  return hasText ? String(value) : undefined;
}

/** A resource and its attributes, each read only when a rule asks, in its one spelling. */
export class Request<Host extends Surroundings = Surroundings> {
  private path: string | undefined = undefined;
  private otherPath: string | undefined = undefined;
  private ip: string | undefined = undefined;

  constructor(
    readonly resource: string,
    readonly direction: Direction,
    protected attributes: Attributes | undefined,
    readonly options: ProxiedOptions | undefined,
    protected readonly host: Host,
  ) {}

  get(name: string): string | undefined {
    switch (name) {
      case 'resource':
        return this.resource;
      case 'direction':
        return this.direction;
      case 'method':
        return this.given(name)?.toUpperCase() ?? splitHttpResource(this.resource)?.method;
      case 'path':
        return (this.path ??= this.readPath());
      case 'ip':
        return (this.ip ??= this.readAddress());
      default:
        return this.given(name);
    }
  }

  /** Like `get`, with values that mean one client or one handler folded together. */
  keyPart(name: string): string | undefined {
    const value = this.get(name);
    if (value === undefined) return undefined;
    if (name === 'ip') return clientOf(value, this.host.ipv6Prefix);
    return name === 'method' && value === 'HEAD' ? 'GET' : value;
  }

  /** A value as it was given, for a record. No rule asked for it, so a getter that throws is passed over. */
  peek(name: string): string | undefined {
    try {
      return this.given(name);
    } catch {
      return undefined;
    }
  }

  protected addAttributes(attributes: Attributes | undefined): void {
    const given = Object.entries(attributes ?? {}).filter(([, value]) => value != null);
    this.attributes = { ...this.attributes, ...Object.fromEntries(given) };
    this.path = this.ip = undefined;
  }

  /** Turns to the second meaning of a path that a rule has read, if it has one. */
  protected respell(): boolean {
    if (this.otherPath === undefined) return false;
    this.path = this.otherPath;
    this.otherPath = undefined;
    return true;
  }

  private given(name: string): string | undefined {
    return textOf(
      this.attributes?.[name] ?? this.options?.source?.attribute(name) ?? this.host.labels[name],
    );
  }

  private readPath(): string | undefined {
    const target = this.given('path') ?? splitHttpResource(this.resource)?.path;
    if (target === undefined || isPlainPath(target)) return target;
    const path = normalizePath(target);
    const resolved = resolvedPath(path);
    if (resolved !== path) this.otherPath = resolved;
    return path;
  }

  private readAddress(): string | undefined {
    const text = this.given('ip');
    return text === undefined ? undefined : canonicalAddress(text);
  }
}
