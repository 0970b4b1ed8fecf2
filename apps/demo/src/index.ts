export { startDemo, type Demo } from './demo';
export type { Mode } from './dependency';
export { shopPolicy } from './policy';
