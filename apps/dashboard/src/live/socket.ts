import type { WatchMessage } from '@spillway/contracts';

/** The server speaks each second, so this much silence means that the connection is dead. */
const SILENCE_MS = 6_000;
const MAX_RETRY_MS = 5_000;

interface Listener {
  onMessage(message: WatchMessage): void;
  onDrop(): void;
}

/** Holds a WebSocket open, reconnecting with jitter, until the returned function is called. */
export function keepWatching(url: URL, listener: Listener): () => void {
  let socket: WebSocket;
  let timer: ReturnType<typeof setTimeout>;
  let failures = 0;

  const schedule = (next: () => void, delayMs: number): void => {
    clearTimeout(timer);
    timer = setTimeout(next, delayMs);
  };
  const stop = (): void => {
    clearTimeout(timer);
    socket.onmessage = socket.onclose = null;
    socket.close();
  };
  const drop = (): void => {
    stop();
    listener.onDrop();
    schedule(connect, Math.min(MAX_RETRY_MS, 500 * 2 ** failures++) * (0.5 + Math.random() / 2));
  };
  const connect = (): void => {
    socket = new WebSocket(url);
    socket.onclose = drop;
    socket.onmessage = ({ data }: MessageEvent<string>) => {
      failures = 0;
      schedule(drop, SILENCE_MS);
      listener.onMessage(JSON.parse(data));
    };
    schedule(drop, SILENCE_MS);
  };

  connect();
  return stop;
}
