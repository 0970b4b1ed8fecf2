import {
  degradationSchema,
  degradeManySchema,
  nameSchema,
  presetsUpTo,
  validateWith,
  type Degradation,
} from '@spillway/contracts';
import { printable } from '../output';
import { rest } from '../rest';
import { effectsOf } from './effects';

export interface LevelOptions {
  environment: string;
  reason?: string;
  for?: string;
  dryRun?: boolean;
  json?: boolean;
}

export interface DegradeOptions extends LevelOptions {
  preset?: string;
  level?: string;
}

interface Plan {
  service: string;
  from: number;
  to: number;
  /** Those that will be in force, lowest first. */
  presets: { name: string; level: number; effects: string[] }[];
}

function lacks({ service, presets }: Degradation, what: string): Error {
  const known = presets.map(({ name, level }) => `${name} (level ${level})`).join(', ');
  const hint = 'none. Check its name, and --environment';
  return new Error(`${service} has no preset ${what}; it has ${known || hint}`);
}

function levelOf(name: string, services: readonly Degradation[]): number {
  const levels = services.map((service) => {
    const preset = service.presets.find((preset) => preset.name === name);
    if (!preset) throw lacks(service, `named "${name}"`);
    return preset.level;
  });
  if (new Set(levels).size === 1) return levels[0]!;
  throw new Error(`"${name}" is not the same level in all of these services; use --level`);
}

function planFor(current: Degradation, level: number): Plan {
  const presets = presetsUpTo(current.presets, level);
  if (level > 0 && presets.length === 0) throw lacks(current, `at or below level ${level}`);
  return {
    service: current.service,
    from: current.active?.patch.degradation?.level ?? 0,
    to: presets.at(-1)?.level ?? 0,
    presets: presets.map((preset) => ({
      name: preset.name,
      level: preset.level,
      effects: effectsOf(preset),
    })),
  };
}

function print({ service, from, to, presets }: Plan, environment: string): void {
  const change = from + to === 0 ? 'not degraded' : `level ${from} → ${to}`;
  console.log(`${service} in ${environment}: ${change}`);
  for (const { name, level, effects } of presets) {
    console.log(`  ${name} (level ${level})`);
    for (const effect of effects) console.log(`    ${printable(effect)}`);
  }
}

async function setLevel(
  names: string[],
  { environment, reason, for: length, dryRun = false, json }: LevelOptions,
  chooseLevel: (services: Degradation[]) => number,
): Promise<void> {
  const schema = degradeManySchema.omit({ level: true }).extend({ environment: nameSchema });
  const request = { services: [...new Set(names)], reason, for: length };
  validateWith(schema, { ...request, environment });
  const path = `/environments/${environment}`;
  const before: Degradation[] = [];
  for (const service of request.services) {
    before.push(await rest(`${path}/services/${service}/degradation`, degradationSchema));
  }
  const level = chooseLevel(before);
  const plans = before.map((service) => planFor(service, level));
  if (!json) for (const plan of plans) print(plan, environment);
  if (!dryRun) await rest(`${path}/degradation`, degradationSchema.array(), { ...request, level });

  if (json) console.log(JSON.stringify({ environment, dryRun, services: plans }));
  else if (dryRun) console.log('Dry run: nothing was changed.');
  else if (level === 0) console.log('Recovered.');
  else console.log(`Degraded ${length ? `for ${length}` : 'until "spillway recover"'}.`);
}

export async function degrade(services: string[], options: DegradeOptions): Promise<void> {
  const { preset, level, dryRun, reason = dryRun ? 'A dry run' : undefined } = options;
  if (preset === undefined && level === undefined) throw new Error('give --preset or --level');
  if (reason === undefined) throw new Error('say why, with --reason');
  await setLevel(services, { ...options, reason }, (current) =>
    preset === undefined ? Number(level) : levelOf(preset, current),
  );
}

export function recover(services: string[], options: LevelOptions): Promise<void> {
  return setLevel(services, { reason: 'Recovered from the command line', ...options }, () => 0);
}
