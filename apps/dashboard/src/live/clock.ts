import { useEffect, useState } from 'react';

let serverAheadMs = 0;

/** Ages and countdowns use the server's clock, so a wrong clock in the browser changes none. */
export function setServerTime(atMs: number): void {
  serverAheadMs = atMs - Date.now();
}

export function serverNowMs(): number {
  return Date.now() + serverAheadMs;
}

/** The present on the browser's clock, renewed every `everyMs`. */
export function useNow(everyMs = 1_000): number {
  const [nowMs, setNowMs] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNowMs(Date.now()), everyMs);
    return () => clearInterval(timer);
  }, [everyMs]);
  return nowMs;
}

export function useServerNow(everyMs?: number): number {
  return useNow(everyMs) + serverAheadMs;
}
