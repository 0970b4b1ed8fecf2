import { hostname } from 'node:os';
import {
  fieldIssue,
  formatIssue,
  fromDelta,
  SDK_SOCKET_PATH,
  serverMessageSchema,
  type InstanceMessage,
  type ServerMessage,
  type SnapshotEnvelope,
} from '@spillway/contracts';
import { z } from 'zod';
import { version } from '../../package.json';
import type { Log } from '../logger';
import type { Settings } from '../options';
import { Reporter } from '../reports/reporter';
import { ReconnectingSocket } from './reconnecting-socket';
import { ServerTime } from './server-time';
import type { SocketStore } from './socket-store';
import type { Upstream } from './upstream';

/** So that a fleet's answers do not meet a replica that is still pushing, and a run of saves gets one. */
const ACKNOWLEDGE_AFTER_MS = 100;

const compiledMessageSchema = z.compile(serverMessageSchema);

/** A path in `url` is kept, for a server that a proxy serves under a prefix. */
function socketUrl({ url, environment, service }: Settings): URL {
  const { origin, pathname } = new URL(url!);
  const query = new URLSearchParams({ environment, service: service! });
  return new URL(`${origin}${pathname.replace(/\/+$/, '')}${SDK_SOCKET_PATH}?${query}`);
}

function parseFrame(text: string): { type?: unknown } | null {
  try {
    return JSON.parse(text);
  } catch {
    return null;
  }
}

/** The instance's side of the conversation with the control plane. */
export class ServerLink {
  /** True from the first understood frame of a connection until its end. */
  connected = false;
  error: string | undefined;
  readonly #origin: string;
  readonly #socket: ReconnectingSocket;
  readonly #reporter: Reporter;
  readonly #time: ServerTime;
  /** A whole snapshot was asked for, so the next heartbeat may still differ. */
  #awaitingSnapshot = false;
  #acknowledgement: NodeJS.Timeout | undefined;

  constructor(
    private readonly bootId: string,
    private readonly settings: Settings,
    private readonly upstream: Upstream,
    private readonly store: SocketStore,
    private readonly log: Log,
  ) {
    const url = socketUrl(settings);
    this.#origin = url.origin;
    this.#time = new ServerTime(upstream.engine);
    this.#reporter = new Reporter(upstream.engine);
    this.#socket = new ReconnectingSocket(url, settings.token!, settings.timing, {
      opened: () => this.#opened(),
      received: (text) => this.#received(text),
      lost: (reason) => this.#lost(reason),
    });
  }

  /** Sends the last report and says goodbye. */
  leave(): Promise<void> {
    this.#reporter.finish();
    return this.#socket.close();
  }

  destroy(): void {
    this.connected = false;
    this.#socket.destroy();
    this.store.detach();
  }

  readonly #send = (message: InstanceMessage): boolean =>
    this.#socket.send(JSON.stringify(message));

  #opened(): void {
    this.#awaitingSnapshot = true;
    this.#send({
      type: 'hello',
      bootId: this.bootId,
      hostname: hostname().slice(0, 200),
      pid: process.pid,
      sdkVersion: version,
      labels: this.settings.labels,
      drills: this.settings.drills,
      holds: this.upstream.rules.holds,
    });
    this.store.attach(this.#send);
  }

  #lost(reason: string): void {
    clearTimeout(this.#acknowledgement);
    this.#acknowledgement = undefined;
    this.connected = false;
    this.error = `no connection to ${this.#origin}: ${reason}`;
    this.log.trouble('server', `${this.error}. Retrying`);
    this.store.detach();
    this.#reporter.detach();
    this.#time.forget();
    this.upstream.engine.drills.unwatched();
    this.upstream.reachable(false);
  }

  #received(text: string): boolean {
    const frame = parseFrame(text);
    const { data: message, error } = compiledMessageSchema.safeParse(frame);
    if (!message) {
      if (frame?.type === 'snapshot' || frame?.type === 'delta') {
        const { path, message } = error.issues[0]!;
        this.upstream.rules.reject(formatIssue(fieldIssue(path, message)));
        this.#acknowledge();
      }
      return false;
    }
    if (!this.connected) {
      this.connected = true;
      this.error = undefined;
      this.log.recovered('server', `connected to ${this.#origin}`);
      this.upstream.reachable(true);
    }
    this.#handle(message);
    return true;
  }

  #handle(message: ServerMessage): void {
    const { rules } = this.upstream;
    switch (message.type) {
      case 'counters':
        return this.store.answered(message);
      case 'snapshot':
        return this.#take(message.snapshot);
      case 'delta':
        if (rules.pushed?.hash !== message.base) return this.#resync();
        return this.#take(fromDelta(rules.pushed, message.snapshot));
      case 'heartbeat':
        this.#time.heard(message.serverTimeMs);
        this.#reporter.heard(this.#send);
        this.upstream.counted(message.instances);
        this.#watchDrill(message.hash === rules.hash, message.drillWatchedUntilMs);
        if (message.hash === null || rules.confirm(message.hash) || this.#awaitingSnapshot) {
          this.#awaitingSnapshot = false;
        } else {
          this.#resync();
        }
    }
  }

  /** The server vouches only for the drill in its own snapshot. */
  #watchDrill(isCurrent: boolean, untilMs: number | undefined): void {
    const { drills } = this.upstream.engine;
    if (this.settings.drills && isCurrent) drills.watched(untilMs);
    else drills.unwatched();
  }

  #take(snapshot: SnapshotEnvelope): void {
    if (this.upstream.rules.accept(snapshot, 'server')) this.upstream.applied();
    this.#acknowledgement ??= setTimeout(() => this.#acknowledge(), ACKNOWLEDGE_AFTER_MS).unref();
  }

  #acknowledge(): void {
    clearTimeout(this.#acknowledgement);
    this.#acknowledgement = undefined;
    const { hash = null, revision, skipped, rejection } = this.upstream.rules;
    this.#send({ type: 'applied', hash, revision, skipped: [...skipped], error: rejection });
  }

  #resync(): void {
    this.#awaitingSnapshot = true;
    this.#send({ type: 'resync', holds: this.upstream.rules.holds });
  }
}
