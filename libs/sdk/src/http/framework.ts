import type { IncomingHttpHeaders, IncomingMessage, ServerResponse } from 'node:http';
import { holderOf } from './http-call';
import { readField } from './read-field';
import { onResponseEnd } from './response-end';

export interface RequestReader<Request> {
  method(request: Request): string;
  /** The whole path, as the framework's router reads it. */
  path(request: Request): string;
  /** The client's address, as the framework resolved it under its own proxy settings. */
  ip(request: Request): string | undefined;
  header(request: Request, lowerCaseName: string): string | string[] | undefined;
  query(request: Request, name: string): string | string[] | null | undefined;
}

/** A framework has `pattern` if it routes before its middleware runs, and else the other two. */
export interface RouteReader<Request> {
  /** The pattern of the route that the request is going to, if any. */
  pattern?(request: Request): string | undefined;
  /** The route that the request has reached, if any: the same object each time. */
  route?(request: Request): object | undefined;
  /** That route's templates, such as `/orders/:id`. It is asked seldom, so it may be slow. */
  templates?(request: Request, path: string): string[];
}

export interface Responder<Request, Response> {
  /** An object that lasts as long as the request, and is the same wherever a gate is mounted. */
  holder(request: Request): object;
  /** Whether the client has left. */
  gone(request: Request, response: Response): boolean;
  /** Calls `ended` once, when the response is complete or its client has gone. */
  onEnd(request: Request, response: Response, ended: () => void): void;
  /** The status of a complete response. */
  finalStatus(response: Response): number | undefined;
  headersSent(response: Response): boolean;
  setHeader(response: Response, name: string, value: string): void;
  setStatus(response: Response, status: number): void;
  /** Ends the response, with a body unless its headers have been sent. */
  send(response: Response, body?: string): void;
}

/** What the gate needs to know of one framework. */
export type Framework<Request, Response> = RequestReader<Request> &
  RouteReader<Request> &
  Responder<Request, Response>;

export function queryOf(target: string): URLSearchParams {
  return new URLSearchParams(/^[^#?]*(\?[^#]*)/.exec(target)?.[1]);
}

/** HTTP/2 sends the host as `:authority`. */
export function headerOf(headers: IncomingHttpHeaders, name: string): IncomingHttpHeaders[string] {
  return name === 'host' ? (headers[':authority'] ?? headers.host) : headers[name];
}

/** The parts that are alike in every framework that works on Node's own request and response. */
export function onNode<Request, Response>(
  message: (request: Request) => IncomingMessage,
  reply: (response: Response) => ServerResponse,
): Omit<RequestReader<Request>, 'path' | 'ip'> & Responder<Request, Response> {
  return {
    method: (request) => readField(message(request), 'method')!,
    header: (request, name) => headerOf(readField(message(request), 'headers'), name),
    query: (request, name) => queryOf(message(request).url ?? '').get(name),
    holder: (request) => holderOf(message(request)),
    gone: (request, response) =>
      readField(message(request), 'socket').destroyed || readField(reply(response), 'destroyed'),
    onEnd: (request, response, ended) => onResponseEnd(message(request), reply(response), ended),
    finalStatus(response) {
      const raw = reply(response);
      return readField(raw, 'writableEnded') ? readField(raw, 'statusCode') : undefined;
    },
    headersSent: (response) => readField(reply(response), 'headersSent'),
    setHeader(response, name, value) {
      const raw = reply(response);
      readField(raw, 'setHeader').call(raw, name, value);
    },
    setStatus: (response, status) => void (reply(response).statusCode = status),
    send: (response, body) => void reply(response).end(body),
  };
}
