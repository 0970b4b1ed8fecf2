import { expect, it } from 'vitest';
import { RateLimitHeaders, retryAfterOf } from './answers';

const writer = new RateLimitHeaders();

function headersOf(fields) {
  const headers = new Map();
  const sink = { setHeader: (_response, name, value) => headers.set(name, value) };
  const decision = {
    allowed: false,
    rule: 'r',
    limit: 100,
    perMs: 60_000,
    remaining: 0,
    ...fields,
  };
  writer.set(sink, undefined, decision);
  return [...headers.values(), retryAfterOf(decision)?.toString()].filter(Boolean);
}

it.each([
  [{ retryAfterMs: 4_200, resetMs: 4_200 }, ['"r";q=100;w=60', '"r";r=0;t=5', '5']],
  [{ retryAfterMs: 0.3, resetMs: 9_000 }, ['"r";q=100;w=60', '"r";r=0;t=1', '1']],
  [{ limit: 0 }, ['"r";q=0;w=60', '"r";r=0']],
  [{ limit: 0, retryAfterMs: Infinity, resetMs: Infinity }, ['"r";q=0;w=60', '"r";r=0']],
  [{ allowed: true, perMs: 100, remaining: 7, resetMs: 1 }, ['"r";q=1000;w=1', '"r";r=7;t=1']],
  [{ limit: undefined, perMs: undefined, retryAfterMs: 2_000 }, ['2']],
])('writes whole seconds, rounded up, for %j', (fields, expected) => {
  expect(headersOf(fields)).toEqual(expected);
});
