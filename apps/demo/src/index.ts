export { startDemo, type Demo } from './demo';
export type { PaymentsMode } from './payments';
export { shopPolicy } from './policy';
