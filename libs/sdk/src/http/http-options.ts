import type { Attributes, Outcome } from '@spillway/engine';
import { z } from 'zod';
import { readOptions } from '../options';
import type { Refusal } from './answers';

export const DEFAULT_PROBES = ['/health', '/healthz', '/livez', '/readyz', '/metrics'];

/** What every HTTP adapter takes. An error from any hook but `classify` is the request's error. */
export interface HttpOptions<Request, Response> {
  /** The application's own attributes, such as `user` and `tier`. They win over the built-in ones. */
  attributes?(request: Request): Attributes | undefined | PromiseLike<Attributes | undefined>;
  /** The units that rate rules charge. 1 unless given. */
  cost?(request: Request): number;
  /** What a breaker makes of a finished response. Unless it answers, a 5xx is a failure. */
  classify?(request: Request, response: Response): Outcome | undefined;
  /** Answers a refused request. Its status and headers are already set. */
  onRefused?(request: Request, response: Response, refusal: Refusal): unknown;
  /** `false` leaves out `RateLimit` and `RateLimit-Policy`. */
  headers?: boolean;
  /** Paths that meet only access rules and rules that name them. */
  probes?: readonly string[];
}

export const hook = z
  .custom((value) => typeof value === 'function', 'must be a function')
  .optional();

export const httpOptionsSchema = z.strictObject({
  attributes: hook,
  cost: hook,
  classify: hook,
  onRefused: hook,
  headers: z.boolean().optional(),
  probes: z.array(z.string().startsWith('/', 'must start with "/"')).optional(),
});

export function checkHttpOptions(options: unknown): void {
  readOptions('protect', httpOptionsSchema, options);
}

/** For a framework whose one context object is both the request and the response. */
export interface ContextOptions<Context, Answer> extends Omit<
  HttpOptions<Context, never>,
  'classify' | 'onRefused'
> {
  /** What a breaker makes of a finished response. Unless it answers, a 5xx is a failure. */
  classify?(context: Context): Outcome | undefined;
  /** Answers a refused request. Its status and headers are already set. */
  onRefused?(context: Context, refusal: Refusal): Answer;
}
