import type { FastifyPluginCallback, FastifyReply, FastifyRequest } from 'fastify';
import { HttpGate, type Proceed, type Protector } from '../../http/http-gate';
import type { HttpOptions } from '../../http/http-options';
import { fastify } from './framework';

export type { Problem, Refusal } from '../../http/answers';
export { permitOf } from '../../http/http-call';
export type { Protector } from '../../http/http-gate';
export type { HttpOptions } from '../../http/http-options';

export type HookOptions = HttpOptions<FastifyRequest, FastifyReply>;

const STAGES = ['onRequest', 'preValidation', 'preHandler'] as const;

export interface ProtectOptions extends HookOptions {
  /** When to decide. `onRequest`, the default, is before the body is read. */
  hook?: (typeof STAGES)[number];
}

export type ProtectHook = (
  request: FastifyRequest,
  reply: FastifyReply,
  done: (error?: Error) => void,
) => void;

/** A hook for one route: `{ preHandler: protectHook(spillway, options) }`. */
export function protectHook(spillway: Protector, options: HookOptions = {}): ProtectHook {
  const gate = new HttpGate(spillway, fastify, options);
  return function spillwayProtect(request, reply, done) {
    gate.handle(request, reply, done as Proceed);
  };
}

/** A plugin that puts each request of the context that registers it through the rules. */
export function protect(spillway: Protector, options: ProtectOptions = {}): FastifyPluginCallback {
  const { hook: stage = 'onRequest', ...rest } = options;
  if (!STAGES.includes(stage)) {
    throw new TypeError(`Invalid options for protect:\nhook: must be one of ${STAGES.join(', ')}`);
  }
  const hook = protectHook(spillway, rest);
  const plugin: FastifyPluginCallback = function spillwayPlugin(app, _options, done) {
    app.addHook(stage as 'onRequest', hook);
    done();
  };
  // Without this, Fastify would confine the hook to the plugin, which has no routes.
  return Object.assign(plugin, { [Symbol.for('skip-override')]: true });
}
