// What the server shares with the SDK, to answer a proxy as an adapter would. It is not published.
export { refusalOf, setRateLimitHeaders, setRetryAfter } from './http/answers';
export { queryOf } from './http/framework';
export { DEFAULT_PROBES } from './http/http-options';
export { RouteNames } from './http/route-names';
export { verbOf } from './http/verb';
// And to give Prometheus the same metrics.
export { SHARED_FAMILIES, type Observed } from './prometheus/families';
export { metricOf, single, type Family } from './prometheus/family';
export { IDLE_MS } from './prometheus/named-rows';
export { TrafficTotals } from './prometheus/traffic-totals';
