import { describe, expect, it } from 'vitest';
import { openSpillway } from '../../test/fake-server';
import { forgivingStacks, stacks } from '../../test/stacks';
import { testAnswers } from '../../test/suite/answers';
import { testLimits } from '../../test/suite/limits';
import { testPermits } from '../../test/suite/permits';
import { testSpellings } from '../../test/suite/spellings';

describe.each(stacks)('$name', (stack) => {
  testLimits(stack);
  testSpellings(stack);
  testAnswers(stack);
  testPermits(stack);
});

describe.each(forgivingStacks)('$name', testSpellings);

it.each(['express', 'fastify', 'koa', 'hono', 'nestjs', 'node', 'fetch'])(
  '%s refuses bad arguments by name',
  async (adapter) => {
    const { protect } = await import(`./${adapter}/index.ts`);
    const spillway = openSpillway({ policy: {} });
    expect(() => protect({})).toThrow('needs a Spillway');
    expect(() => protect(spillway, { clasify() {} })).toThrow('did you mean "classify"');
    expect(() => protect(spillway, { classify: {} })).toThrow('classify: must be a function');
  },
);
