import { isIPv4 } from 'node:net';
import ipaddr from 'ipaddr.js';

type Address = ipaddr.IPv4 | ipaddr.IPv6;

const WITH_PORT = /^(?:\[([^\]]+)\](?::\d+)?|([\d.]+):\d+)$/;
const MAPPED = '::ffff:';
/** The bits of an IPv6 address that come before a mapped IPv4 address. */
const MAPPED_BITS = 96;

/** One spelling for an address: no port, no zone, IPv4 unmapped. Other text is left as it is. */
export function canonicalAddress(text: string): string {
  const plain = text.startsWith(MAPPED) ? text.slice(MAPPED.length) : text;
  if (isIPv4(plain)) return plain;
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
    const v4 = isIPv4(text);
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
