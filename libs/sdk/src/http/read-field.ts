/**
 * `object[field]`, for a request or a response on the hot path. Express changes the prototype of
 * each, which leaves every one with a hidden class of its own, so a plain read always misses V8's
 * inline cache and pays for refilling it. `Reflect.get` has no such cache.
 */
export const readField: <T extends object, K extends keyof T>(object: T, field: K) => T[K] =
  Reflect.get;
