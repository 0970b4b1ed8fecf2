import fastifyStatic from '@fastify/static';
import type { FastifyInstance } from 'fastify';

/** Never one of the dashboard's pages, so a miss here is a 404 and not HTML. */
const NOT_A_PAGE = /^\/(api|assets|metrics|healthz|readyz|json)([/?]|$)/;

/** The dashboard's files hold no data and include the sign-in page, so they need no credential. */
export async function serveDashboard(fastify: FastifyInstance, root: string): Promise<void> {
  await fastify.register(fastifyStatic, { root, wildcard: false, cacheControl: false });
  fastify.addHook('onRequest', ({ url, routeOptions }, reply, done) => {
    // An asset's name holds the hash of its content.
    if (url.startsWith('/assets/') && routeOptions.url !== '/*') {
      reply.header('cache-control', 'public, max-age=31536000, immutable');
    }
    done();
  });
  fastify.get('/*', ({ url }, reply) =>
    NOT_A_PAGE.test(url) ? reply.callNotFound() : reply.sendFile('index.html'),
  );
}
