import type { Request, Response } from 'express';
import { onNode, type Framework } from '../../http/framework';
import { readField } from '../../http/read-field';
import { routeTemplates } from './route-templates';

/** Printable ASCII from a slash up to any query, in a target without a fragment. */
const PLAIN_PATH = /^\/[!"$->@-~]*(?=$|\?[!"$-~]*$)/;

/** Not from `originalUrl`: this follows rewrites, and leaves odd targets to the router's parser. */
function wholePath(request: Request): string {
  const path = PLAIN_PATH.exec(readField(request, 'url'))?.[0] ?? request.path;
  return readField(request, 'baseUrl') + path;
}

export const express: Framework<Request, Response> = {
  ...onNode<Request, Response>(
    (request) => request,
    (response) => response,
  ),
  path: wholePath,
  ip: (request) => readField(request, 'ip'),
  route: (request) => readField(request, 'route'),
  templates: routeTemplates,
};
