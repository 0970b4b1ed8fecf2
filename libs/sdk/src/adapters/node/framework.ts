import type { IncomingMessage, ServerResponse } from 'node:http';
import { onNode, type Framework } from '../../http/framework';

export const node: Framework<IncomingMessage, ServerResponse> = {
  ...onNode<IncomingMessage, ServerResponse>(
    (request) => request,
    (response) => response,
  ),
  path: (request) => request.url!,
  ip: (request) => request.socket.remoteAddress,
};
