import { LIMITS } from '@spillway/contracts';

/** A tenth of the resources that an instance reports by name, so that its own routes keep theirs. */
export const MAX_NAMED_HOSTS = LIMITS.resources / 10;
/** As long as the engine keeps an idle resource. */
const IDLE_MS = 15 * 60_000;

/** `api.example.com`, with the port unless it is the scheme's own, and with no dot at the end. */
export function hostOf({ hostname, port }: URL): string {
  return hostname.replace(/\.$/, '') + (port && `:${port}`);
}

/** Which resources have a name of their own, however many hosts are called. */
export class NamedHosts {
  /** Least recently called first. */
  readonly #calledAtMs = new Map<string, number>();

  holds(name: string, nowMs: number): boolean {
    const called = this.#calledAtMs;
    if (!called.delete(name) && called.size >= MAX_NAMED_HOSTS) {
      const [oldest, atMs] = called.entries().next().value!;
      if (nowMs - atMs < IDLE_MS) return false;
      called.delete(oldest);
    }
    called.set(name, nowMs);
    return true;
  }
}

export const HOST_PATTERN = /^(\*\.)?([a-z\d_-]+(\.[a-z\d_-]+)*|\[[\da-f:]+\])(:\d+)?$/i;

/** `orders.internal` on any port, `orders.internal:8080`, or `*.internal` for the hosts below it. */
export function hostTest(patterns: readonly string[]): (url: URL) => boolean {
  const lowered = patterns.map((pattern) => pattern.toLowerCase());
  return (url) => {
    const name = url.hostname.replace(/\.$/, '');
    const withPort = `${name}:${url.port || (url.protocol === 'https:' ? 443 : 80)}`;
    return lowered.some((pattern) => {
      const host = /:\d+$/.test(pattern) ? withPort : name;
      return pattern.startsWith('*.') ? host.endsWith(pattern.slice(1)) : host === pattern;
    });
  };
}
