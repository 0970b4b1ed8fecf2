import type { IncomingMessage } from 'node:http';
import { WebSocketGateway, type OnGatewayConnection, type OnGatewayInit } from '@nestjs/websockets';
import { DASHBOARD_SOCKET_PATH, serviceRefSchema } from '@spillway/contracts';
import type { WebSocket, WebSocketServer } from 'ws';
import { Authenticator } from '../auth/authenticator';
import { authorize } from '../auth/principal';
import { CLOSE } from '../gateway/link';
import { UpgradeGuard, upgradeQuery } from '../gateway/upgrade-guard';
import { Watchers, type Watch } from './watchers';

const watchQuerySchema = serviceRefSchema.partial({ service: true });

/** The dashboard's WebSocket. It only sends, so it has no room for what a client might say. */
@WebSocketGateway({ path: DASHBOARD_SOCKET_PATH, maxPayload: 1_024 })
export class WatchGateway implements OnGatewayInit, OnGatewayConnection {
  private readonly guard = new UpgradeGuard((request) => this.admit(request));

  constructor(
    private readonly authenticator: Authenticator,
    private readonly watchers: Watchers,
  ) {}

  afterInit(server: WebSocketServer): void {
    this.guard.protect(server);
  }

  handleConnection(socket: WebSocket, request: IncomingMessage): void {
    const watch = this.guard.admissionOf(request);
    if (!watch) return socket.terminate();
    const unwatch = this.authenticator.onRevoked(watch.principal, () =>
      socket.close(CLOSE.revoked, 'The credential was revoked'),
    );
    socket.once('close', unwatch);
    this.watchers.add(socket, watch);
  }

  private async admit(request: IncomingMessage): Promise<Watch> {
    const principal = await this.authenticator.authenticate(request);
    const target = upgradeQuery(request, watchQuerySchema);
    authorize(principal, 'viewer', target);
    return { principal, ...target };
  }
}
