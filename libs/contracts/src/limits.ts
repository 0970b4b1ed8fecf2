/** The stated limits of the product. Input past one is refused with a message that names it. */
export const LIMITS = {
  policyBytes: 2 * 1024 * 1024,
  rules: 1_000,
  features: 1_000,
  experiments: 50,
  overrideValues: 10_000,
  /** Live keys on one instance, unless its `maxKeys` setting says otherwise. */
  keys: 1_000_000,
  /** Resources that one instance, or one service, reports by name. */
  resources: 2_000,
  /** In all environments together. */
  services: 2_000,
  /** In one environment, so that misnamed instances cannot take all the room. */
  servicesWithoutPolicy: 250,
  resourceNameLength: 200,
  servicesAtOnce: 500,
  schedules: 50,
  /** Of one change on trial, which travels with its service's live state. */
  trialBytes: 256 * 1024,
  trialMs: 86_400_000,
  shadowMs: 7 * 86_400_000,
  queueSize: 100_000,
  minWindowMs: 10,
  maxDurationMs: 366 * 86_400_000,
} as const;

/** Where traffic is counted once there are too many resources, or a name is too long. */
export const OVERFLOW_RESOURCE = '(other)';

export const DEFAULT_ENVIRONMENT = 'default';
export const DEFAULT_PORT = 7480;
