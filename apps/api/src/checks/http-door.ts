import { RouteNames } from '@spillway/sdk/internal';
import type { Door } from './decider';

/** `check`, `features` and forward authentication. */
export const HTTP_DOOR: Door<RouteNames> = {
  name: 'http',
  storeDeadlineMs: 50,
  policyOf: (saved) => saved,
  prepare: (engine) => new RouteNames(engine),
};
