import type { FastifyReply, FastifyRequest } from 'fastify';
import { headerOf, onNode, type Framework } from '../../http/framework';
import { onResponseEnd } from '../../http/response-end';
import { withoutExpressions } from '../../http/templates';

/** A path that Fastify's router reads as it is written, whatever its options. */
const PLAIN_PATH = /^(?:\/[\w.~-]+)+(?=$|\?)/;
const PLACEHOLDER = /::|(\/?):([^/.?-]+)(\??)|\*/g;

/**
 * The router may cut at a semicolon, skip a first character that is no slash, or give a parameter an
 * empty value. So any but a plain path is rebuilt from what it made of it.
 */
function routedPath(request: FastifyRequest): string {
  const plain = PLAIN_PATH.exec(request.url)?.[0];
  const pattern = plain === undefined ? request.routeOptions.url : undefined;
  if (pattern === undefined) return plain ?? request.url;
  const params = request.params as Record<string, unknown>;
  const textOf = (name: string): string => encodeURIComponent(String(params[name] ?? ''));
  return withoutExpressions(pattern).replace(PLACEHOLDER, (token, slash, name, optional) => {
    if (token === '::') return ':';
    if (token === '*') return textOf('*').replaceAll('%2F', '/');
    return optional && !textOf(name) ? '' : slash + (textOf(name) || `:${name}`);
  });
}

export const fastify: Framework<FastifyRequest, FastifyReply> = {
  ...onNode<FastifyRequest, FastifyReply>(
    (request) => request.raw,
    (reply) => reply.raw,
  ),
  // Fastify's objects keep their shapes, so plain reads are quicker than those of `onNode`.
  method: (request) => request.raw.method!,
  holder: ({ raw }) => raw.rawHeaders,
  gone: (request, reply) => request.raw.socket.destroyed || reply.raw.destroyed,
  onEnd: (request, { raw }, ended) =>
    raw.socket === null ? onResponseEnd(request.raw, raw, ended) : void raw.on('close', ended),
  finalStatus: ({ raw }) => (raw.writableEnded ? raw.statusCode : undefined),
  headersSent: ({ raw }) => raw.headersSent,
  path: routedPath,
  ip: (request) => request.ip,
  header: (request, name) => headerOf(request.headers, name),
  query: (request, name) => (request.query as Record<string, string | string[]>)[name],
  pattern: (request) => request.routeOptions.url,
  setHeader: (reply, name, value) => void reply.header(name, value),
  setStatus: (reply, status) => void reply.code(status),
  // As bytes, so that Fastify adds no charset to the type.
  send: (reply, body) => void (body ? reply.send(Buffer.from(body)) : reply.raw.end()),
};
