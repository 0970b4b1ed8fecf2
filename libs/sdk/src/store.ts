// `@spillway/sdk/store`: for those who keep shared counters somewhere else.
export type { Algorithm, CounterAnswer, CounterReply, CounterRequest } from '@spillway/contracts';
export {
  MemoryStore,
  storeChecks,
  type CounterStore,
  type MakeStore,
  type StoreCheck,
} from '@spillway/quota';
