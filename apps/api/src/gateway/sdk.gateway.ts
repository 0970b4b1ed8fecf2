import type { IncomingMessage } from 'node:http';
import { Logger, ServiceUnavailableException, type OnModuleDestroy } from '@nestjs/common';
import { WebSocketGateway, type OnGatewayConnection, type OnGatewayInit } from '@nestjs/websockets';
import {
  HEARTBEAT_INTERVAL_MS,
  SDK_SOCKET_PATH,
  serviceRefSchema,
  type ServiceRef,
} from '@spillway/contracts';
import type { WebSocket, WebSocketServer } from 'ws';
import { Authenticator } from '../auth/authenticator';
import { authorize, type Principal } from '../auth/principal';
import { Counters } from '../counters/counters';
import { Ingest } from '../metrics/ingest';
import { Presence } from '../metrics/presence/presence';
import { DISPLACED, Seat } from '../replicas/seat';
import { Settings } from '../settings/settings';
import { Audiences } from './audiences';
import { Conversation, type Recipients } from './conversation';
import { CLOSE, Link } from './link';
import { ReportQueue } from './report-queue';
import { UpgradeGuard, upgradeQuery } from './upgrade-guard';

export const MAX_FRAME_BYTES = 4 * 1024 * 1024;

/** How the SDK's reports start. One that starts otherwise is read at once. */
const REPORT_START = '{"type":"report"';

interface Admission {
  principal: Principal;
  service: ServiceRef;
}

/** Where instances connect: snapshots go down; acknowledgements, reports and lease requests come up. */
@WebSocketGateway({ path: SDK_SOCKET_PATH, maxPayload: MAX_FRAME_BYTES })
export class SdkGateway implements OnGatewayInit, OnGatewayConnection, OnModuleDestroy {
  private readonly logger = new Logger(SdkGateway.name);
  private readonly guard = new UpgradeGuard((request) => this.admit(request));
  private readonly conversations = new Map<Link, Conversation>();
  private readonly reports = new ReportQueue();
  private readonly recipients: Recipients;
  private timer?: NodeJS.Timeout;
  private stopping = false;

  constructor(
    private readonly settings: Settings,
    private readonly authenticator: Authenticator,
    private readonly seat: Seat,
    audiences: Audiences,
    presence: Presence,
    ingest: Ingest,
    counters: Counters,
  ) {
    this.recipients = { audiences, presence, ingest, counters };
  }

  afterInit(server: WebSocketServer): void {
    this.guard.protect(server);
    const intervalMs = this.settings.intervalMs('sdkHeartbeat', HEARTBEAT_INTERVAL_MS);
    this.timer = setInterval(() => this.beat(), intervalMs).unref();
  }

  handleConnection(socket: WebSocket, request: IncomingMessage): void {
    const admission = this.guard.admissionOf(request);
    if (!admission) return socket.terminate();
    const link = new Link(socket);
    const conversation = new Conversation(admission.service, link, this.recipients);
    this.conversations.set(link, conversation);
    const unwatch = this.authenticator.onRevoked(admission.principal, () =>
      this.dismiss(link, CLOSE.revoked, 'The credential was revoked'),
    );
    socket.on('message', (data: Buffer) => {
      // A socket goes on delivering after it is closed for a revoked credential.
      if (!link.isOpen) return;
      const read = (): void => {
        try {
          conversation.receive(data.toString());
        } catch (error) {
          this.logger.error(error);
        }
      };
      if (data.toString('latin1', 0, REPORT_START.length) === REPORT_START) {
        return this.reports.add(link, read);
      }
      this.reports.finish(link);
      read();
    });
    socket.once('close', () => {
      this.reports.finish(link);
      unwatch();
      this.conversations.delete(link);
      conversation.end();
    });
  }

  onModuleDestroy(): void {
    this.stopping = true;
    clearInterval(this.timer);
    for (const link of this.conversations.keys()) {
      this.dismiss(link, CLOSE.shutdown, 'The server is shutting down');
    }
  }

  private async admit(request: IncomingMessage): Promise<Admission> {
    const principal = await this.authenticator.authenticate(request);
    const service = upgradeQuery(request, serviceRefSchema);
    authorize(principal, 'sdk', service);
    await this.recipients.audiences.makeRoom(service);
    if (this.seat.displaced) throw new ServiceUnavailableException(DISPLACED);
    if (this.stopping) throw new ServiceUnavailableException('The server is shutting down');
    return { principal, service };
  }

  /** The instance leaves the fleet now, whether or not it answers the close. */
  private dismiss(link: Link, code: number, reason: string): void {
    this.reports.finish(link);
    link.close(code, reason);
    this.conversations.get(link)?.end();
  }

  private beat(): void {
    for (const link of this.conversations.keys()) {
      if (this.seat.displaced) this.dismiss(link, CLOSE.tryLater, DISPLACED);
      link.checkSilence();
    }
    this.recipients.audiences.beat().catch((error: unknown) => this.logger.error(error));
  }
}
