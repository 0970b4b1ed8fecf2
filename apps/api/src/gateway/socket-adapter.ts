import { WsAdapter } from '@nestjs/platform-ws';

/** Leaves alone the frames of a gateway that reads them itself, which Nest would parse once more. */
export class SocketAdapter extends WsAdapter {
  override bindMessageHandlers(...args: Parameters<WsAdapter['bindMessageHandlers']>): void {
    const [, handlers] = args;
    if (handlers.length > 0) super.bindMessageHandlers(...args);
  }
}
