// What the server shares with the SDK, to answer a proxy as an adapter would. It is not published.
export { refusalOf, setRateLimitHeaders, setRetryAfter } from './http/answers';
export { queryOf } from './http/framework';
export { DEFAULT_PROBES } from './http/http-options';
export { RouteNames } from './http/route-names';
export { verbOf } from './http/verb';
