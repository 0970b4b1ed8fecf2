// `@spillway/sdk/store`: for those who keep shared counters somewhere else.
export type { CounterAnswer, CounterReply, CounterRequest } from '@spillway/contracts';
export {
  MemoryStore,
  storeChecks,
  type CounterStore,
  type MakeStore,
  type StoreCheck,
} from '@spillway/quota';
