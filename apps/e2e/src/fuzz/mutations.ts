import fc from 'fast-check';

type Holder = Record<string, unknown>;

/** `FUZZ_TIMES` multiplies the number of cases, and `FUZZ_SEED` chooses others. */
const TIMES = Number(process.env.FUZZ_TIMES ?? 1);
const SEED = Number(process.env.FUZZ_SEED ?? 1);

export const FUZZ_TIMEOUT = { timeout: 60_000 * TIMES };

export function cases(count: number): { seed: number; numRuns: number } {
  return { seed: SEED, numRuns: Math.ceil(count * TIMES) };
}

const NAMES = ['__proto__', 'constructor', 'prototype', 'toString', 'valueOf', 'length', 'then'];
// prettier-ignore
const WORDS = [
  ...NAMES, '', ' ', '*', '**/*', '/', '/:', '/%', '/a/../b', '(', '\\', '\0', 'a\nb', '\ud800', '😀',
  '0s', '1ms', '-1s', '1e9d', '366d', '0%', '100%', '101%', '::/0', '1.2.3.4/33', 'GET ', 'auto',
  '(other)', 'sla.rate', '2027-02-30T25:00', 'x'.repeat(300),
];
const NUMBERS = [0, -1, 1, 0.5, 1e-9, 2 ** 31, 2 ** 53, 1e15, 1e308, -1e308];

const oddValue = fc.oneof(
  { weight: 4, arbitrary: fc.constantFrom(...WORDS) },
  { weight: 3, arbitrary: fc.constantFrom(...NUMBERS) },
  fc.constantFrom(null, true, [], {}, [[]], [null], { polluted: true }, { toString: 1 }),
  fc.jsonValue({ maxDepth: 2 }),
);

const change = fc.record({
  how: fc.constantFrom('alike', 'alike', 'replace', 'remove', 'repeat', 'rename', 'add', 'graft'),
  at: fc.noBias(fc.nat()),
  from: fc.noBias(fc.nat()),
  name: fc.constantFrom(...NAMES, ...WORDS),
  value: oddValue,
});

const copy = <T>(value: T): T => JSON.parse(JSON.stringify(value));

function placesIn(value: unknown): [Holder, string][] {
  if (typeof value !== 'object' || value === null) return [];
  return Object.entries(value).flatMap(([key, inner]): [Holder, string][] => [
    [value as Holder, key],
    ...placesIn(inner),
  ]);
}

/** As `JSON.parse` does it, so that `__proto__` becomes a field. */
function put(holder: Holder, key: string, value: unknown): void {
  const field = { value: copy(value), enumerable: true, writable: true, configurable: true };
  Object.defineProperty(holder, key, field);
}

/** One of `samples` with a few values, fields or items changed. Much of it is still valid. */
export function damaged(samples: readonly unknown[]): fc.Arbitrary<unknown> {
  const changes = fc.array(change, { minLength: 1, maxLength: 3 });
  return fc.tuple(fc.constantFrom(...samples), changes).map(([sample, changes]) => {
    const root = { value: copy(sample) };
    for (const { how, at, from, name, value } of changes) {
      const places = placesIn(root);
      const [holder, key] = places[at % places.length]!;
      const [source, sourceKey] = places[from % places.length]!;
      const old = holder[key];
      const alike = typeof old === 'number' ? NUMBERS[from % NUMBERS.length] : name;
      if (how === 'alike') put(holder, key, alike);
      else if (how === 'graft') put(holder, key, source[sourceKey]);
      else if (how === 'replace' || holder === root) put(holder, key, value);
      else if (Array.isArray(holder))
        holder.splice(+key, 1, ...(how === 'remove' ? [] : [old, copy(old)]));
      else {
        if (how === 'remove' || how === 'rename') Reflect.deleteProperty(holder, key);
        if (how !== 'remove') put(holder, name, how === 'add' ? value : old);
      }
    }
    return root.value;
  });
}

// prettier-ignore
const SYNTAX = [
  ...'{}[]:,"\'#|>-?!&*%\t\n\r\0\uFEFF', '', '\n  ', '&a ', '*a ', '<<: *a\n', '---\n', '? [a]\n', '.inf',
  ' ', '  ', '1', 'a', ' # note\n', '.nan', '1e999', '0x1F', '~', '!!binary ', '!!set ', '!!omap ', '!!timestamp ', '%YAML 1.1\n---\n',
];

/** One of `texts` with a few stretches cut out or replaced by YAML's and JSON's own marks. */
export function garbled(texts: readonly string[]): fc.Arbitrary<string> {
  const splice = fc.tuple(
    fc.noBias(fc.nat()),
    fc.oneof(fc.constant(0), fc.nat(12)),
    fc.constantFrom(...SYNTAX),
  );
  return fc
    .tuple(fc.constantFrom(...texts), fc.array(splice, { minLength: 1, maxLength: 3 }))
    .map(([sample, splices]) =>
      splices.reduce((text, [at, length, mark]) => {
        const start = at % (text.length + 1);
        return text.slice(0, start) + mark + text.slice(start + length);
      }, sample),
    );
}

/** Small texts that cost a careless parser its stack, its memory or its time, as the value of `field`. */
export function traps(field: string): string[] {
  const bomb = Array.from({ length: 30 }, (_, n) => `- &a${n + 1} [*a${n}, *a${n}, *a${n}]`);
  return [
    `{"${field}":${'['.repeat(20_000)}${']'.repeat(20_000)}}`,
    `{"${field}":${'{"a":'.repeat(1_500)}1${'}'.repeat(1_500)}}`,
    `[{"${field}":${'{"a":'.repeat(3_000)}1${'}'.repeat(3_000)}}]`,
    `${field}:\n- &a0 x\n${bomb.join('\n')}`,
    `${field}: &a [*a]`,
    `${field}: &a [{ key: k, descriptors: *a, rules: *a, match: *a }]`,
    `&a { domain: d, ${field}: *a }`,
    `- &a { resource: r, count: 1, ${field}: *a }`,
    `&a { <<: *a, ${field}: [] }`,
  ];
}

const BUILT_INS = [Object, Object.prototype, Array.prototype, Function.prototype, String.prototype];

/** The fields of the built-in objects, and of their methods. Pollution changes them. */
export function builtInFields(): string {
  const holders = [...BUILT_INS, Object.prototype.toString, Object.prototype.valueOf];
  return holders.map((holder) => Object.getOwnPropertyNames(holder).join()).join('\n');
}
