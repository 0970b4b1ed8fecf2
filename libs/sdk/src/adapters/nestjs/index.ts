export type { Problem, Refusal } from '../../http/answers';
export { permitOf } from '../../http/http-call';
export type { Proceed, Protector } from '../../http/http-gate';
export type { HttpOptions } from '../../http/http-options';

export { Guarded, GuardSignal, type GuardedOptions } from './guarded';
export { Protect } from './interceptor';
export { protect } from './middleware';
export { SpillwayModule, type SpillwayModuleOptions } from './module';
export type { ProtectOptions } from './platforms';
