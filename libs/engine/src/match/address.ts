import ipaddr from 'ipaddr.js';

type Address = ipaddr.IPv4 | ipaddr.IPv6;

const WITH_PORT = /^(?:\[([^\]]+)\](?::\d+)?|([\d.]+):\d+)$/;
const MAPPED = '::ffff:';
/** The bits of an IPv6 address that come before a mapped IPv4 address. */
const MAPPED_BITS = 96;

const ZERO = '0'.charCodeAt(0);
const DOT = '.'.charCodeAt(0);

/** As Node's `isIPv4`, whose regular expression would be a tenth of what Spillway adds to a request. */
function isDottedQuad(text: string): boolean {
  let dots = 0;
  let byte = -1;
  for (let i = 0; i < text.length; i++) {
    const code = text.charCodeAt(i);
    const digit = code - ZERO;
    if (code === DOT && byte >= 0) {
      dots++;
      byte = -1;
    } else if (digit < 0 || digit > 9 || byte === 0) return false;
    else if ((byte = byte < 0 ? digit : byte * 10 + digit) > 255) return false;
  }
  return dots === 3 && byte >= 0;
}

/** One spelling for an address: no port, no zone, IPv4 unmapped. Other text is left as it is. */
export function canonicalAddress(text: string): string {
  if (isDottedQuad(text)) return text;
  const unmapped = text.startsWith(MAPPED) ? text.slice(MAPPED.length) : '';
  if (isDottedQuad(unmapped)) return unmapped;
  const [, v6, v4] = WITH_PORT.exec(text) ?? [];
  const [host = ''] = (v6 ?? v4 ?? text).split('%', 1);
  return host.length <= 45 && ipaddr.isValid(host) ? ipaddr.process(host).toString() : text;
}

/** The address as 128 bits, with IPv4 in its mapped place. */
function bitsOf(address: Address): bigint {
  const { parts } = address instanceof ipaddr.IPv4 ? address.toIPv4MappedAddress() : address;
  return parts.reduce((bits, part) => (bits << 16n) | BigInt(part), 0n);
}

/** The client behind a canonical address. One IPv6 subscriber holds a whole prefix. */
export function clientOf(address: string, ipv6Prefix: number): string {
  if (!address.includes(':') || !ipaddr.IPv6.isValid(address)) return address;
  const parts = ipaddr.IPv6.parse(address).parts.map((part, index) => {
    const dropped = Math.min(16, Math.max(0, 16 * (index + 1) - ipv6Prefix));
    return (part >> dropped) << dropped;
  });
  return `${new ipaddr.IPv6(parts).toString()}/${ipv6Prefix}`;
}

/** Tests a canonical address against addresses and CIDR ranges: one look-up a prefix length. */
export function compileRanges(ranges: readonly string[]): (address: string) => boolean {
  const networks = { ipv4: new Map<bigint, Set<bigint>>(), ipv6: new Map<bigint, Set<bigint>>() };
  for (const range of ranges) {
    const [host = '', length] = range.split('/');
    const address = ipaddr.parse(host);
    const width = address.kind() === 'ipv4' ? 32 : 128;
    const shift = BigInt(width - Number(length ?? width));
    const family = networks[shift <= 128 - MAPPED_BITS ? ipaddr.process(host).kind() : 'ipv6'];
    family.set(shift, (family.get(shift) ?? new Set<bigint>()).add(bitsOf(address) >> shift));
  }
  return (text) => {
    const v4 = isDottedQuad(text);
    if (!v4 && !ipaddr.IPv6.isValid(text)) return false;
    const bits = v4
      ? BigInt(text.split('.').reduce((sum, byte) => sum * 256 + Number(byte), 0xffff))
      : bitsOf(ipaddr.IPv6.parse(text));
    for (const [shift, prefixes] of v4 ? networks.ipv4 : networks.ipv6) {
      if (prefixes.has(bits >> shift)) return true;
    }
    return false;
  };
}
