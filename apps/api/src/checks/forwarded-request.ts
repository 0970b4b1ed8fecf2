import type { IncomingHttpHeaders } from 'node:http';
import { BadRequestException } from '@nestjs/common';
import type { AttributeSource, AttributeValue } from '@spillway/engine';
import { queryOf } from '@spillway/sdk/internal';
import { TOKEN_HEADER } from './lean-route';

function required(headers: IncomingHttpHeaders, name: string): string {
  const value = headers[name.toLowerCase()];
  if (value) return String(value);
  throw new BadRequestException(`The proxy must describe its client's request in ${name}.`);
}

/** The request that a proxy asks about. Its client's headers come as the question's own. */
export class ForwardedRequest implements AttributeSource {
  readonly method: string;
  readonly target: string;
  private query: URLSearchParams | undefined;

  /** `hops` is the number of proxies that each add an address to `X-Forwarded-For`. */
  constructor(
    private readonly headers: IncomingHttpHeaders,
    private readonly hops: number,
  ) {
    this.method = required(headers, 'X-Forwarded-Method').toUpperCase();
    this.target = required(headers, 'X-Forwarded-Uri');
  }

  attribute(name: string): AttributeValue {
    if (name === 'method') return this.method;
    if (name === 'path') return this.target;
    if (name === 'ip') return this.address();
    if (name.startsWith('header.')) return this.header(name.slice('header.'.length));
    if (!name.startsWith('query.')) return undefined;
    this.query ??= queryOf(this.target);
    return this.query.get(name.slice('query.'.length));
  }

  /** Addresses further left are whatever the client chose to write. */
  private address(): string | undefined {
    const addresses = this.header('x-forwarded-for')?.split(',') ?? [];
    return (addresses.at(-this.hops) ?? addresses[0])?.trim();
  }

  private header(name: string): string | undefined {
    const { headers } = this;
    const credential = TOKEN_HEADER in headers ? TOKEN_HEADER : 'authorization';
    if (name === credential) return undefined;
    const value = headers[name === 'host' ? 'x-forwarded-host' : name];
    return Array.isArray(value) ? value.join(', ') : value;
  }
}
